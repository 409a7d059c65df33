package jcuda.runtime;

import io.gpuwire.internal.Library;

class Devices {
  /**
   * Gives the list's first device to the calling thread, if its device is still 0. CUDA does so for
   * a thread that has used none.
   */
  public static int cudaSetValidDevices(int[] device_arr, int len) {
    int status = API.report(checkValidDevices("cudaSetValidDevices", device_arr, len));
    if (status != 0 || len == 0 || device_arr[0] == 0) {
      return status;
    }
    int[] current = new int[1];
    status = cudaGetDevice(current);
    return status == 0 && current[0] == 0 ? cudaSetDevice(device_arr[0]) : status;
  }

  /** The old name of {@link #cudaDeviceReset}. */
  public static int cudaThreadExit() {
    return cudaDeviceReset();
  }

  /** The old name of {@link #cudaDeviceSynchronize}. */
  public static int cudaThreadSynchronize() {
    return cudaDeviceSynchronize();
  }

  /** The old name of {@link #cudaDeviceSetLimit}. */
  public static int cudaThreadSetLimit(int limit, long value) {
    return cudaDeviceSetLimit(limit, value);
  }

  /** The old name of {@link #cudaDeviceGetLimit}. */
  public static int cudaThreadGetLimit(long[] pValue, int limit) {
    Library.requireParameter(pValue, "pValue", "cudaThreadGetLimit");
    return cudaDeviceGetLimit(pValue, limit);
  }

  /** The old name of {@link #cudaDeviceSetCacheConfig}. */
  public static int cudaThreadSetCacheConfig(int cacheConfig) {
    return cudaDeviceSetCacheConfig(cacheConfig);
  }

  /** The old name of {@link #cudaDeviceGetCacheConfig}. */
  public static int cudaThreadGetCacheConfig(int[] pCacheConfig) {
    Library.requireParameter(pCacheConfig, "pCacheConfig", "cudaThreadGetCacheConfig");
    return cudaDeviceGetCacheConfig(pCacheConfig);
  }
}
