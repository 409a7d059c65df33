package jcuda.driver;

import io.gpuwire.internal.Names;

/** Who may make contexts on a device. */
public class CUcomputemode {
  public static final int CU_COMPUTEMODE_DEFAULT = 0;
  public static final int CU_COMPUTEMODE_EXCLUSIVE = 1;
  public static final int CU_COMPUTEMODE_PROHIBITED = 2;
  public static final int CU_COMPUTEMODE_EXCLUSIVE_PROCESS = 3;

  private CUcomputemode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUcomputemode.class, value);
  }
}
