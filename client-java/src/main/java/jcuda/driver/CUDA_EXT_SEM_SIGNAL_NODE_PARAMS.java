package jcuda.driver;

import io.gpuwire.internal.Names;

/** A graph's node that signals another API's semaphores. */
public class CUDA_EXT_SEM_SIGNAL_NODE_PARAMS {
  public CUexternalSemaphore extSemArray = new CUexternalSemaphore();
  public CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS[] paramsArray;
  public int numExtSems;

  public CUDA_EXT_SEM_SIGNAL_NODE_PARAMS() {}

  public CUDA_EXT_SEM_SIGNAL_NODE_PARAMS(
      CUexternalSemaphore extSemArray,
      CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS[] paramsArray,
      int numExtSems) {
    this.extSemArray = extSemArray;
    this.paramsArray = paramsArray;
    this.numExtSems = numExtSems;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
