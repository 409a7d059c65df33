package jcuda.driver;

/** Another API's semaphore, to be imported. JCuda gives it no members. */
public class CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC {
  public CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC() {}
}
