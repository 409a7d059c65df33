package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags of an event. */
public class CUevent_flags {
  public static final int CU_EVENT_DEFAULT = 0;
  public static final int CU_EVENT_BLOCKING_SYNC = 1;
  public static final int CU_EVENT_DISABLE_TIMING = 2;
  public static final int CU_EVENT_INTERPROCESS = 4;

  private CUevent_flags() {}

  public static String stringFor(int value) {
    return Names.ofFlags(CUevent_flags.class, value);
  }
}
