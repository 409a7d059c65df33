package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How a thread waits for a stream. */
public class cudaSynchronizationPolicy {
  public static final int cudaSyncPolicyAuto = 1;
  public static final int cudaSyncPolicySpin = 2;
  public static final int cudaSyncPolicyYield = 3;
  public static final int cudaSyncPolicyBlockingSync = 4;

  private cudaSynchronizationPolicy() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaSynchronizationPolicy.class, value);
  }
}
