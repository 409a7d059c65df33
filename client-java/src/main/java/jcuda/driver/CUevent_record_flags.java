package jcuda.driver;

import io.gpuwire.internal.Names;

/** The flags with which an event is recorded. */
public class CUevent_record_flags {
  public static final int CU_EVENT_RECORD_DEFAULT = 0;
  public static final int CU_EVENT_RECORD_EXTERNAL = 1;

  private CUevent_record_flags() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUevent_record_flags.class, value);
  }
}
