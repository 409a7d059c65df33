package jcuda.runtime;

import io.gpuwire.internal.Names;

/** Who may use a device at one time. */
public class cudaComputeMode {
  public static final int cudaComputeModeDefault = 0;
  public static final int cudaComputeModeExclusive = 1;
  public static final int cudaComputeModeProhibited = 2;
  public static final int cudaComputeModeExclusiveProcess = 3;

  private cudaComputeMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaComputeMode.class, value);
  }
}
