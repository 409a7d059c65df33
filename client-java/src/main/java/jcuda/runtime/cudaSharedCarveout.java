package jcuda.runtime;

import io.gpuwire.internal.Names;

/** Percentages of on-chip memory to use as shared memory. */
public class cudaSharedCarveout {
  public static final int cudaSharedmemCarveoutDefault = -1;
  public static final int cudaSharedmemCarveoutMaxShared = 100;
  public static final int cudaSharedmemCarveoutMaxL1 = 0;

  private cudaSharedCarveout() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaSharedCarveout.class, value);
  }
}
