package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How a mapped graphics resource is accessed. */
public class cudaGraphicsMapFlags {
  public static final int cudaGraphicsMapFlagsNone = 0;
  public static final int cudaGraphicsMapFlagsReadOnly = 1;
  public static final int cudaGraphicsMapFlagsWriteDiscard = 2;

  private cudaGraphicsMapFlags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaGraphicsMapFlags.class, value);
  }
}
