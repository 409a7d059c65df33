package jcuda.runtime;

import io.gpuwire.internal.Names;

/** Whether a texture turns integers into floats. */
public class cudaTextureReadMode {
  public static final int cudaReadModeElementType = 0;
  public static final int cudaReadModeNormalizedFloat = 1;

  private cudaTextureReadMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaTextureReadMode.class, value);
  }
}
