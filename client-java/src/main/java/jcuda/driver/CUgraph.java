package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a graph on the server. It is null until a call creates one. */
public class CUgraph extends NativePointerObject {
  public CUgraph() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
