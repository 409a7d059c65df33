package jcuda.driver;

import jcuda.NativePointerObject;

/** Names physical memory on the server. It is null until a call fills it in. */
public class CUmemGenericAllocationHandle extends NativePointerObject {
  public CUmemGenericAllocationHandle() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
