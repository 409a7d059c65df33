package jcuda.driver;

import jcuda.NativePointerObject;

/** Names device code that is loaded apart from any context. */
public class CUlibrary extends NativePointerObject {
  public CUlibrary() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
