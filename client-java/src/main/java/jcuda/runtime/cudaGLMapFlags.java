package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How a mapped OpenGL buffer is accessed. */
public class cudaGLMapFlags {
  public static final int cudaGLMapFlagsNone = 0;
  public static final int cudaGLMapFlagsReadOnly = 1;
  public static final int cudaGLMapFlagsWriteDiscard = 2;

  private cudaGLMapFlags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaGLMapFlags.class, value);
  }
}
