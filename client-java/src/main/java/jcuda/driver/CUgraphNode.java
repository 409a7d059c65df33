package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a node of a graph. It is null until a call fills it in. */
public class CUgraphNode extends NativePointerObject {
  public CUgraphNode() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
