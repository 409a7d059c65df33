package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags of a stream. */
public class CUstream_flags {
  public static final int CU_STREAM_DEFAULT = 0;
  public static final int CU_STREAM_NON_BLOCKING = 1;

  private CUstream_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUstream_flags.class, value);
  }
}
