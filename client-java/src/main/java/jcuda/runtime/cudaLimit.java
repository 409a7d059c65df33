package jcuda.runtime;

import io.gpuwire.internal.Names;

/** What {@code cudaDeviceSetLimit} can set. */
public class cudaLimit {
  public static final int cudaLimitStackSize = 0;
  public static final int cudaLimitPrintfFifoSize = 1;
  public static final int cudaLimitMallocHeapSize = 2;
  public static final int cudaLimitDevRuntimeSyncDepth = 3;
  public static final int cudaLimitDevRuntimePendingLaunchCount = 4;
  public static final int cudaLimitMaxL2FetchGranularity = 5;
  public static final int cudaLimitPersistingL2CacheSize = 6;

  private cudaLimit() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaLimit.class, value);
  }
}
