package jcuda.driver;

import io.gpuwire.internal.Names;

/** What the current device may do with the memory at an address. */
public class CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS {
  public static final int CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE = 0;
  public static final int CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READ = 1;
  public static final int CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE = 3;

  private CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS.class, value);
  }
}
