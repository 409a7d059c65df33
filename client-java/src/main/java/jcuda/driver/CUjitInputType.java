package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of input that the linker takes. */
public class CUjitInputType {
  public static final int CU_JIT_INPUT_CUBIN = 0;
  public static final int CU_JIT_INPUT_PTX = 1;
  public static final int CU_JIT_INPUT_FATBINARY = 2;
  public static final int CU_JIT_INPUT_OBJECT = 3;
  public static final int CU_JIT_INPUT_LIBRARY = 4;
  public static final int CU_JIT_INPUT_NVVM = 5;

  private CUjitInputType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUjitInputType.class, value);
  }
}
