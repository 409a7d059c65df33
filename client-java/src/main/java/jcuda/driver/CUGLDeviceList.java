package jcuda.driver;

import io.gpuwire.internal.Names;

/** Which of an OpenGL context's devices to list. */
public class CUGLDeviceList {
  public static final int CU_GL_DEVICE_LIST_ALL = 1;
  public static final int CU_GL_DEVICE_LIST_CURRENT_FRAME = 2;
  public static final int CU_GL_DEVICE_LIST_NEXT_FRAME = 3;

  private CUGLDeviceList() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUGLDeviceList.class, value);
  }
}
