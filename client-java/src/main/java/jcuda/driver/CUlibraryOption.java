package jcuda.driver;

import io.gpuwire.internal.Names;

/** The options with which a {@link CUlibrary} is loaded. */
public class CUlibraryOption {
  public static final int CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE = 0;
  public static final int CU_LIBRARY_BINARY_IS_PRESERVED = 1;
  public static final int CU_LIBRARY_NUM_OPTIONS = 2;

  private CUlibraryOption() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUlibraryOption.class, value);
  }
}
