package jcuda.runtime;

import io.gpuwire.internal.Names;

/** Whether a texture interpolates between its elements. */
public class cudaTextureFilterMode {
  public static final int cudaFilterModePoint = 0;
  public static final int cudaFilterModeLinear = 1;

  private cudaTextureFilterMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaTextureFilterMode.class, value);
  }
}
