package jcuda.runtime;

import io.gpuwire.internal.Names;

/** What an access outside a surface does. */
public class cudaSurfaceBoundaryMode {
  public static final int cudaBoundaryModeZero = 0;
  public static final int cudaBoundaryModeClamp = 1;
  public static final int cudaBoundaryModeTrap = 2;

  private cudaSurfaceBoundaryMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaSurfaceBoundaryMode.class, value);
  }
}
