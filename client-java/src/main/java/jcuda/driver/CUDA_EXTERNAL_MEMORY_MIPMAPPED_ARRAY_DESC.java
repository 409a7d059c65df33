package jcuda.driver;

/** A mipmapped array in another API's memory. JCuda gives it no members. */
public class CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC {
  public CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC() {}
}
