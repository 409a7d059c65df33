package jcuda.driver;

import io.gpuwire.internal.GraphCalls;
import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import jcuda.PointerAccess;

class StreamCalls {
  /** Gives a stream's context. */
  public static int cuStreamGetCtx(CUstream hStream, CUcontext pctx) {
    return API.report(streamGetCtx("cuStreamGetCtx", hStream, pctx));
  }

  /**
   * Runs a callback, on a thread of the client's, when the stream gets here or fails. The stream
   * waits for it.
   */
  public static int cuStreamAddCallback(
      CUstream hStream, CUstreamCallback callback, Object userData, int flags) {
    Library.requireParameter(callback, "callback", "cuStreamAddCallback");
    return API.report(
        flags != 0
            ? Result.failure(
                "cuStreamAddCallback", CUresult.CUDA_ERROR_INVALID_VALUE, "flags is not zero")
            : HostCalls.addCallback(
                "cuStreamAddCallback",
                hStream,
                status -> callback.call(hStream, status, userData)));
  }

  /** Like {@link #cuStreamAddCallback}, but after a failure nothing runs. */
  public static int cuLaunchHostFunc(CUstream hStream, CUhostFn fn, Object userData) {
    Library.requireParameter(fn, "fn", "cuLaunchHostFunc");
    return API.report(
        GraphCalls.launchHostFunction(
            "cuLaunchHostFunc", PointerAccess.address(hStream), fn, fn::call, userData));
  }

  /** Not supported: JCuda's class for an operation has no members. C has the function. */
  public static int cuStreamBatchMemOp(
      CUstream stream, int count, CUstreamBatchMemOpParams[] paramArray, int flags) {
    return API.report(
        Result.failure(
            "cuStreamBatchMemOp",
            CUresult.CUDA_ERROR_NOT_SUPPORTED,
            "CUstreamBatchMemOpParams has no members; use cuStreamWaitValue32 and its kin"));
  }
}
