package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a thread waits for a stream. */
public class CUsynchronizationPolicy {
  public static final int CU_SYNC_POLICY_AUTO = 1;
  public static final int CU_SYNC_POLICY_SPIN = 2;
  public static final int CU_SYNC_POLICY_YIELD = 3;
  public static final int CU_SYNC_POLICY_BLOCKING_SYNC = 4;

  private CUsynchronizationPolicy() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUsynchronizationPolicy.class, value);
  }
}
