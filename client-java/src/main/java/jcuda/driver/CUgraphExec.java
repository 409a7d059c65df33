package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a graph that is ready to launch. It is null until a call creates one. */
public class CUgraphExec extends NativePointerObject {
  public CUgraphExec() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
