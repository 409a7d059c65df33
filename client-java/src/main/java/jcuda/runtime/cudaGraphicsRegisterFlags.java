package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How a registered graphics resource is used. */
public class cudaGraphicsRegisterFlags {
  public static final int cudaGraphicsRegisterFlagsNone = 0;
  public static final int cudaGraphicsRegisterFlagsReadOnly = 1;
  public static final int cudaGraphicsRegisterFlagsWriteDiscard = 2;
  public static final int cudaGraphicsRegisterFlagsSurfaceLoadStore = 4;
  public static final int cudaGraphicsRegisterFlagsTextureGather = 8;

  private cudaGraphicsRegisterFlags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaGraphicsRegisterFlags.class, value);
  }
}
