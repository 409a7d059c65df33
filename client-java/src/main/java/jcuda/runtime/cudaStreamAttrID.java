package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The settings of a stream. */
public class cudaStreamAttrID {
  public static final int cudaStreamAttributeAccessPolicyWindow = 1;
  public static final int cudaStreamAttributeSynchronizationPolicy = 3;

  private cudaStreamAttrID() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaStreamAttrID.class, value);
  }
}
