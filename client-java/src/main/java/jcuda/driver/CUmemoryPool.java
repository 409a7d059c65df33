package jcuda.driver;

import jcuda.NativePointerObject;

/** The driver API's name for a {@link jcuda.runtime.cudaMemPool}. */
public class CUmemoryPool extends NativePointerObject {
  public CUmemoryPool() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
