package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a mapped OpenGL buffer will be used. */
public class CUGLmap_flags {
  public static final int CU_GL_MAP_RESOURCE_FLAGS_NONE = 0;
  public static final int CU_GL_MAP_RESOURCE_FLAGS_READ_ONLY = 1;
  public static final int CU_GL_MAP_RESOURCE_FLAGS_WRITE_DISCARD = 2;

  private CUGLmap_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUGLmap_flags.class, value);
  }
}
