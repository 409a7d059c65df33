package jcuda.runtime;

import io.gpuwire.internal.Names;

/** What a read outside a texture gives. */
public class cudaTextureAddressMode {
  public static final int cudaAddressModeWrap = 0;
  public static final int cudaAddressModeClamp = 1;

  // CUDA has these two, which JCuda lacks.
  public static final int cudaAddressModeMirror = 2;
  public static final int cudaAddressModeBorder = 3;

  private cudaTextureAddressMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaTextureAddressMode.class, value);
  }
}
