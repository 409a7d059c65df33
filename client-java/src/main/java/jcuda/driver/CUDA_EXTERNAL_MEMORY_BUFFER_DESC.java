package jcuda.driver;

/** A buffer in another API's memory. JCuda gives it no members. */
public class CUDA_EXTERNAL_MEMORY_BUFFER_DESC {
  public CUDA_EXTERNAL_MEMORY_BUFFER_DESC() {}
}
