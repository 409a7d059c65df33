package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags with which a stream waits for an event. */
public class CUevent_wait_flags {
  public static final int CU_EVENT_WAIT_DEFAULT = 0;
  public static final int CU_EVENT_WAIT_EXTERNAL = 1;

  private CUevent_wait_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUevent_wait_flags.class, value);
  }
}
