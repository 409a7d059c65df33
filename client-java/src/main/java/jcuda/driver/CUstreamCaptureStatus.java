package jcuda.driver;

import io.gpuwire.internal.Names;

/** Whether a stream is being captured into a graph. */
public class CUstreamCaptureStatus {
  public static final int CU_STREAM_CAPTURE_STATUS_NONE = 0;
  public static final int CU_STREAM_CAPTURE_STATUS_ACTIVE = 1;
  public static final int CU_STREAM_CAPTURE_STATUS_INVALIDATED = 2;

  private CUstreamCaptureStatus() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUstreamCaptureStatus.class, value);
  }
}
