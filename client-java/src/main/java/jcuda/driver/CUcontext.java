package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a context on the server. It is null until a call fills it in. */
public class CUcontext extends NativePointerObject {
  public CUcontext() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
