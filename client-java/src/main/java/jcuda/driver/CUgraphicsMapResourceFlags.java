package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a mapped graphics resource will be used. */
public class CUgraphicsMapResourceFlags {
  public static final int CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE = 0;
  public static final int CU_GRAPHICS_MAP_RESOURCE_FLAGS_READ_ONLY = 1;
  public static final int CU_GRAPHICS_MAP_RESOURCE_FLAGS_WRITE_DISCARD = 2;

  private CUgraphicsMapResourceFlags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUgraphicsMapResourceFlags.class, value);
  }
}
