package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a kernel of a {@link CUlibrary}, apart from any context. */
public class CUkernel extends NativePointerObject {
  public CUkernel() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
