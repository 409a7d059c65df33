package jcuda.driver;

import jcuda.NativePointerObject;

/** Names one of the session's devices. */
public class CUdevice extends NativePointerObject {
  public CUdevice() {}

  CUdevice(int ordinal) {
    super(ordinal);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
