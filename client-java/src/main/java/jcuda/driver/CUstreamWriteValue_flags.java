package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags with which a stream writes a word. */
public class CUstreamWriteValue_flags {
  public static final int CU_STREAM_WRITE_VALUE_DEFAULT = 0;
  public static final int CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER = 1;

  private CUstreamWriteValue_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUstreamWriteValue_flags.class, value);
  }
}
