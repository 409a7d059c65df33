package jcuda.runtime;

import io.gpuwire.internal.Names;

/** What a texture or surface object reads from. */
public class cudaResourceType {
  public static final int cudaResourceTypeArray = 0;
  public static final int cudaResourceTypeMipmappedArray = 1;
  public static final int cudaResourceTypeLinear = 2;
  public static final int cudaResourceTypePitch2D = 3;

  private cudaResourceType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaResourceType.class, value);
  }
}
