package jcuda.runtime;

import io.gpuwire.internal.Names;

/** Where a surface's format comes from. */
public class cudaSurfaceFormatMode {
  public static final int cudaFormatModeForced = 0;
  public static final int cudaFormatModeAuto = 1;

  private cudaSurfaceFormatMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaSurfaceFormatMode.class, value);
  }
}
