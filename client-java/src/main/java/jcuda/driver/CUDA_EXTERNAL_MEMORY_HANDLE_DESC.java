package jcuda.driver;

/** Another API's memory, to be imported. JCuda gives it no members. */
public class CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
  public CUDA_EXTERNAL_MEMORY_HANDLE_DESC() {}
}
