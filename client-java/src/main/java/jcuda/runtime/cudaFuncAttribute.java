package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The settings of a kernel. */
public class cudaFuncAttribute {
  public static final int cudaFuncAttributeMaxDynamicSharedMemorySize = 8;
  public static final int cudaFuncAttributePreferredSharedMemoryCarveout = 9;
  public static final int cudaFuncAttributeClusterDimMustBeSet = 10;
  public static final int cudaFuncAttributeRequiredClusterWidth = 11;
  public static final int cudaFuncAttributeRequiredClusterHeight = 12;
  public static final int cudaFuncAttributeRequiredClusterDepth = 13;
  public static final int cudaFuncAttributeNonPortableClusterSizeAllowed = 14;
  public static final int cudaFuncAttributeClusterSchedulingPolicyPreference = 15;

  private cudaFuncAttribute() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaFuncAttribute.class, value);
  }
}
