package jcuda.driver;

import io.gpuwire.internal.Names;

/** Whether a texture interpolates between its elements. */
public class CUfilter_mode {
  public static final int CU_TR_FILTER_MODE_POINT = 0;
  public static final int CU_TR_FILTER_MODE_LINEAR = 1;

  private CUfilter_mode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUfilter_mode.class, value);
  }
}
