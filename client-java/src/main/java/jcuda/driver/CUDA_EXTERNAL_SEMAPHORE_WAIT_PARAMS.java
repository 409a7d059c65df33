package jcuda.driver;

/** How to wait for another API's semaphore. JCuda gives it no members. */
public class CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS {
  public CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS() {}
}
