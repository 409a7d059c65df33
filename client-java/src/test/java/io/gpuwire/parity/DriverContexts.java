package io.gpuwire.parity;

import java.lang.reflect.Method;
import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUstreamAttrValue;
import jcuda.driver.JCudaDriver;

/** The driver's devices, contexts, streams and events. */
final class DriverContexts implements Family {
  @Override
  public boolean isExcused(Method method) {
    // ContextsTest has them: Java's own, those that store a C string's address, and the
    // unsupported.
    return method
        .getName()
        .matches(
            "align|cuGetError(Name|String)|cuStreamBatchMemOp"
                + "|cuGL.*|cuGraphics.*|cuDeviceGetLuid.*|cuProfilerInitialize");
  }

  @Override
  public boolean isLocal(Method method) {
    return method.getName().matches("cuCtx(Get|Pop)Current");
  }

  @Override
  public Object[] adapt(Method method, Object[] a) {
    if (a.length == 3 && a[2] instanceof CUstreamAttrValue union) {
      Object member = (int) a[1] == 1 ? union.accessPolicyWindow : new Object[] {union.syncPolicy};
      return new Object[] {a[0], a[1], member};
    }
    return method.getName().equals("cuCtxCreate") ? new Object[] {a[0], null, a[1], a[2]} : a;
  }

  @Override
  public void prepare(Method method, Object[] a, Samples samples, Clients clients) {
    switch (method.getName()) {
      case "cuDeviceGetName", "cuDeviceGetPCIBusId" -> a[1] = samples.oneOf(25, 32, 47);
      case "cuStreamAddCallback" -> a[3] = 0;
      case "cuStreamGetAttribute", "cuStreamSetAttribute" -> {
        a[1] = samples.oneOf(1, 3);
        ((CUstreamAttrValue) a[2]).syncPolicy &= 7; // Its sign would spill into the union.
      }
      case "cuCtxGetCurrent", "cuCtxPopCurrent" -> create(clients);
      case "cuCtxDestroy", "cuCtxDetach" -> a[0] = create(clients);
      default -> {}
    }
  }

  private static CUcontext create(Clients clients) {
    CUcontext context = new CUcontext();
    clients.call(JCudaDriver.class, "cuCtxCreate", context, 0, new CUdevice());
    return context;
  }
}
