package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUmemoryPool;

/** Names a memory pool. No call of JCuda's runtime API takes one. */
public class cudaMemPool extends NativePointerObject {
  public cudaMemPool() {}

  /** Names the same object. */
  public cudaMemPool(CUmemoryPool other) {
    super(other);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
