package jcuda.driver;

import io.gpuwire.internal.Names;

/** How the update of a {@link CUgraphExec} ended. */
public class CUgraphExecUpdateResult {
  public static final int CU_GRAPH_EXEC_UPDATE_SUCCESS = 0;
  public static final int CU_GRAPH_EXEC_UPDATE_ERROR = 1;
  public static final int CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED = 2;
  public static final int CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED = 3;
  public static final int CU_GRAPH_EXEC_UPDATE_ERROR_FUNCTION_CHANGED = 4;
  public static final int CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED = 5;
  public static final int CU_GRAPH_EXEC_UPDATE_ERROR_NOT_SUPPORTED = 6;
  public static final int CU_GRAPH_EXEC_UPDATE_ERROR_UNSUPPORTED_FUNCTION_CHANGE = 7;

  private CUgraphExecUpdateResult() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUgraphExecUpdateResult.class, value);
  }
}
