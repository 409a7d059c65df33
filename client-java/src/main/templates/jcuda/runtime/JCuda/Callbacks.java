package jcuda.runtime;

import io.gpuwire.internal.GraphCalls;
import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import jcuda.PointerAccess;

class Callbacks {
  /**
   * Runs a callback, on a thread of the client's, when the stream gets here or fails. The stream
   * waits for it.
   */
  public static int cudaStreamAddCallback(
      cudaStream_t stream, cudaStreamCallback callback, Object userData, int flags) {
    Library.requireParameter(callback, "callback", "cudaStreamAddCallback");
    return API.report(
        flags != 0
            ? Result.failure(
                "cudaStreamAddCallback", cudaError.cudaErrorInvalidValue, "flags is not zero")
            : HostCalls.addCallback(
                "cudaStreamAddCallback",
                stream,
                status -> callback.call(stream, status, userData)));
  }

  /** Like {@link #cudaStreamAddCallback}, but after a failure nothing runs. */
  public static int cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn fn, Object userData) {
    Library.requireParameter(fn, "fn", "cudaLaunchHostFunc");
    return API.report(
        GraphCalls.launchHostFunction(
            "cudaLaunchHostFunc", PointerAccess.address(stream), fn, fn::call, userData));
  }
}
