package jcuda.driver;

import io.gpuwire.internal.Names;

/** The formats of the old profiler's output. */
public class CUoutput_mode {
  public static final int CU_OUT_KEY_VALUE_PAIR = 0;
  public static final int CU_OUT_CSV = 1;

  private CUoutput_mode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUoutput_mode.class, value);
  }
}
