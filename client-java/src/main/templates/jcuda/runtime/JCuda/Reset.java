package jcuda.runtime;

import io.gpuwire.internal.HostCalls;

class Reset {
  /**
   * Destroys all that the session has on the current device. After a fault or the loss of the
   * session, it starts a fresh worker.
   */
  public static int cudaDeviceReset() {
    return API.report(HostCalls.reset("cudaDeviceReset"));
  }
}
