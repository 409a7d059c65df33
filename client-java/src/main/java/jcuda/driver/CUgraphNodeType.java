package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of node in a graph. */
public class CUgraphNodeType {
  public static final int CU_GRAPH_NODE_TYPE_KERNEL = 0;
  public static final int CU_GRAPH_NODE_TYPE_MEMCPY = 1;
  public static final int CU_GRAPH_NODE_TYPE_MEMSET = 2;
  public static final int CU_GRAPH_NODE_TYPE_HOST = 3;
  public static final int CU_GRAPH_NODE_TYPE_GRAPH = 4;
  public static final int CU_GRAPH_NODE_TYPE_EMPTY = 5;
  public static final int CU_GRAPH_NODE_TYPE_WAIT_EVENT = 6;
  public static final int CU_GRAPH_NODE_TYPE_EVENT_RECORD = 7;
  public static final int CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL = 8;
  public static final int CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT = 9;

  private CUgraphNodeType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUgraphNodeType.class, value);
  }
}
