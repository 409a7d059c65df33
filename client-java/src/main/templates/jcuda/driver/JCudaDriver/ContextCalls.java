package jcuda.driver;

import io.gpuwire.generated.DriverOperations;
import io.gpuwire.internal.Contexts;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import jcuda.PointerAccess;

class ContextCalls {
  /** Creates a context, and pushes it on the calling thread's stack. */
  public static int cuCtxCreate(CUcontext pctx, int flags, CUdevice dev) {
    return API.report(Contexts.create("cuCtxCreate", pctx, flags, dev));
  }

  /**
   * Destroys a context and all that is in it, and pops it if it is current. After a fault or the
   * loss of the session, it starts a fresh worker.
   */
  public static int cuCtxDestroy(CUcontext ctx) {
    return API.report(Contexts.destroy("cuCtxDestroy", ctx, /* detaches= */ false));
  }

  /** Gives the current context, with one more reference to it. */
  public static int cuCtxAttach(CUcontext pctx, int flags) {
    Library.requireParameter(pctx, "pctx", "cuCtxAttach");
    Result result = ctxAttach("cuCtxAttach", flags);
    return API.report(
        result.succeeded() ? Contexts.current("cuCtxAttach", pctx, /* pops= */ false) : result);
  }

  /** Gives up a reference to the current context. The last one destroys it. */
  public static int cuCtxDetach(CUcontext ctx) {
    return API.report(Contexts.destroy("cuCtxDetach", ctx, /* detaches= */ true));
  }

  /** Makes a context current, above the one that was. */
  public static int cuCtxPushCurrent(CUcontext ctx) {
    Library.requireParameter(ctx, "ctx", "cuCtxPushCurrent");
    return API.report(
        Contexts.select("cuCtxPushCurrent", PointerAccess.address(ctx), /* pushes= */ true));
  }

  /** Makes a context current in place of the one that was. A null one pops. */
  public static int cuCtxSetCurrent(CUcontext ctx) {
    long id = ctx == null ? 0 : PointerAccess.address(ctx);
    return API.report(Contexts.select("cuCtxSetCurrent", id, /* pushes= */ false));
  }

  /** Takes the current context off the calling thread's stack, and gives it. */
  public static int cuCtxPopCurrent(CUcontext pctx) {
    return API.report(Contexts.current("cuCtxPopCurrent", pctx, /* pops= */ true));
  }

  /** Gives the calling thread's current context, which may be a null one. */
  public static int cuCtxGetCurrent(CUcontext pctx) {
    Library.requireParameter(pctx, "pctx", "cuCtxGetCurrent");
    return API.report(Contexts.current("cuCtxGetCurrent", pctx, /* pops= */ false));
  }

  /** Gives up a reference to a device's primary context. The last one resets it. */
  public static int cuDevicePrimaryCtxRelease(CUdevice dev) {
    return API.report(
        Contexts.endPrimary(
            "cuDevicePrimaryCtxRelease", DriverOperations.PrimaryCtxRelease.INSTANCE, dev));
  }

  /** Destroys all that is in a device's primary context. */
  public static int cuDevicePrimaryCtxReset(CUdevice dev) {
    return API.report(
        Contexts.endPrimary(
            "cuDevicePrimaryCtxReset", DriverOperations.PrimaryCtxReset.INSTANCE, dev));
  }
}
