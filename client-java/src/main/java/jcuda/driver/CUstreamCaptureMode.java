package jcuda.driver;

import io.gpuwire.internal.Names;

/** Whose unsafe calls a capture forbids. */
public class CUstreamCaptureMode {
  public static final int CU_STREAM_CAPTURE_MODE_GLOBAL = 0;
  public static final int CU_STREAM_CAPTURE_MODE_THREAD_LOCAL = 1;
  public static final int CU_STREAM_CAPTURE_MODE_RELAXED = 2;

  private CUstreamCaptureMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUstreamCaptureMode.class, value);
  }
}
