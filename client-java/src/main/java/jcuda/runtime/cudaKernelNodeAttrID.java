package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The settings of a graph's kernel node. */
public class cudaKernelNodeAttrID {
  public static final int cudaKernelNodeAttributeAccessPolicyWindow = 1;
  public static final int cudaKernelNodeAttributeCooperative = 2;

  private cudaKernelNodeAttrID() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaKernelNodeAttrID.class, value);
  }
}
