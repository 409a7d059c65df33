package jcuda.runtime;

import io.gpuwire.internal.Names;

/** Which devices of an OpenGL context to list. */
public class cudaGLDeviceList {
  public static final int cudaGLDeviceListAll = 1;
  public static final int cudaGLDeviceListCurrentFrame = 2;
  public static final int cudaGLDeviceListNextFrame = 3;

  private cudaGLDeviceList() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaGLDeviceList.class, value);
  }
}
