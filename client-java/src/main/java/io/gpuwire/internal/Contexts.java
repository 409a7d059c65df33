package io.gpuwire.internal;

import static io.gpuwire.internal.OwnCalls.inSession;

import io.gpuwire.generated.DriverOperations;
import jcuda.PointerAccess;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUresult;

/** The driver's functions that change the calling thread's stack of contexts, or end a context. */
public final class Contexts {
  private Contexts() {}

  public static Result create(String function, CUcontext context, int flags, CUdevice device) {
    Invocation call =
        OwnCalls.begin(DriverOperations.CtxCreate.INSTANCE, function)
            .object(0, context, "pctx")
            .number(1, flags)
            .object(2, device, "dev");
    return inSession(
        function,
        c -> {
          Result result = c.call(call);
          if (result.succeeded()) {
            c.contexts().push(PointerAccess.address(context), (int) PointerAccess.address(device));
          }
          return result;
        });
  }

  public static Result destroy(String function, CUcontext context, boolean detaches) {
    int[] ended = new int[1];
    Invocation call =
        OwnCalls.begin(DriverOperations.CtxDestroy.INSTANCE, function)
            .object(0, context, "ctx")
            .number(1, detaches)
            .object(2, ended, "ended");
    return inSession(
        function,
        c -> {
          Result result = ThreadState.current().session().reset(c, call);
          if (ended[0] != 0 && c.contexts().top() == PointerAccess.address(context)) {
            c.contexts().pop();
          }
          return result;
        });
  }

  /** Releases or resets a primary context. */
  public static Result endPrimary(String function, Operation operation, CUdevice device) {
    Invocation call = OwnCalls.begin(operation, function).object(0, device, "dev");
    return inSession(function, c -> ThreadState.current().session().reset(c, call));
  }

  /** The context replaces the current one, unless it is pushed. */
  public static Result select(String function, long context, boolean pushes) {
    int[] device = new int[1];
    Invocation check =
        OwnCalls.begin(DriverOperations.CtxCheck.INSTANCE, function, context)
            .object(1, device, "device");
    return inSession(
        function,
        c -> {
          Result result = context != 0 || pushes ? c.call(check) : Result.SUCCESS;
          if (result.succeeded() && !pushes) {
            c.contexts().pop();
          }
          if (result.succeeded() && context != 0) {
            c.contexts().push(context, device[0]);
          }
          return result;
        });
  }

  /** Stores the context that was current, unless {@code context} is null. */
  public static Result current(String function, CUcontext context, boolean pops) {
    return inSession(
        function,
        c -> {
          long top = c.contexts().top();
          if (pops && top == 0) {
            return Result.failure(
                function, CUresult.CUDA_ERROR_INVALID_CONTEXT, "the thread has no current context");
          }
          if (context != null) {
            PointerAccess.setAddress(context, top);
          }
          if (pops) {
            c.contexts().pop();
          }
          return Result.SUCCESS;
        });
  }
}
