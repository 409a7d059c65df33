package jcuda.driver;

import io.gpuwire.internal.Names;

/** How long the L2 cache keeps what is accessed. */
public class CUaccessProperty {
  public static final int CU_ACCESS_PROPERTY_NORMAL = 0;
  public static final int CU_ACCESS_PROPERTY_STREAMING = 1;
  public static final int CU_ACCESS_PROPERTY_PERSISTING = 2;

  private CUaccessProperty() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUaccessProperty.class, value);
  }
}
