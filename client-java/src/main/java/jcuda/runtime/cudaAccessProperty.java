package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How the L2 cache treats the accesses of a {@code cudaAccessPolicyWindow}. */
public class cudaAccessProperty {
  public static final int cudaAccessPropertyNormal = 0;
  public static final int cudaAccessPropertyStreaming = 1;
  public static final int cudaAccessPropertyPersisting = 2;

  private cudaAccessProperty() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaAccessProperty.class, value);
  }
}
