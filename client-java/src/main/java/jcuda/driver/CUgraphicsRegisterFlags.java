package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a registered graphics resource will be used. */
public class CUgraphicsRegisterFlags {
  public static final int CU_GRAPHICS_REGISTER_FLAGS_NONE = 0;
  public static final int CU_GRAPHICS_REGISTER_FLAGS_READ_ONLY = 1;
  public static final int CU_GRAPHICS_REGISTER_FLAGS_WRITE_DISCARD = 2;
  public static final int CU_GRAPHICS_REGISTER_FLAGS_SURFACE_LDST = 4;
  public static final int CU_GRAPHICS_REGISTER_FLAGS_TEXTURE_GATHER = 8;

  private CUgraphicsRegisterFlags() {}

  public static String stringFor(int value) {
    return Names.ofFlags(CUgraphicsRegisterFlags.class, value);
  }
}
