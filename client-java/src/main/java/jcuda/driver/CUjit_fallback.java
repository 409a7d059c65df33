package jcuda.driver;

import io.gpuwire.internal.Names;

/** What to load when an image has no exact match for the device. */
public class CUjit_fallback {
  public static final int CU_PREFER_PTX = 0;
  public static final int CU_PREFER_BINARY = 1;

  private CUjit_fallback() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUjit_fallback.class, value);
  }
}
