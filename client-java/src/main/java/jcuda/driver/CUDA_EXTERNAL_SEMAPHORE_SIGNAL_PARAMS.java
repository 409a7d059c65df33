package jcuda.driver;

/** How to signal another API's semaphore. JCuda gives it no members. */
public class CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS {
  public CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS() {}
}
