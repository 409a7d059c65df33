package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a kernel of a loaded module. It is null until a call fills it in. */
public class CUfunction extends NativePointerObject {
  public CUfunction() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
