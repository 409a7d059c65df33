package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a stream compares the word that it waits for. */
public class CUstreamWaitValue_flags {
  public static final int CU_STREAM_WAIT_VALUE_GEQ = 0;
  public static final int CU_STREAM_WAIT_VALUE_EQ = 1;
  public static final int CU_STREAM_WAIT_VALUE_AND = 2;
  public static final int CU_STREAM_WAIT_VALUE_NOR = 3;
  public static final int CU_STREAM_WAIT_VALUE_FLUSH = 1073741824;

  private CUstreamWaitValue_flags() {}

  public static String stringFor(int value) {
    return Names.ofFlags(CUstreamWaitValue_flags.class, value);
  }
}
