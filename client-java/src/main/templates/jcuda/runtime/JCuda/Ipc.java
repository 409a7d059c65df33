package jcuda.runtime;

import io.gpuwire.internal.Library;
import jcuda.Pointer;

class Ipc {
  /** Gives the handle by which another session can open an allocation. */
  public static int cudaIpcGetMemHandle(cudaIpcMemHandle handle, Pointer devPtr) {
    Library.requireParameter(handle, "handle", "cudaIpcGetMemHandle");
    Library.requireParameter(devPtr, "devPtr", "cudaIpcGetMemHandle");
    return API.report(RuntimeAccess.exportMemory("cudaIpcGetMemHandle", handle.reserved, devPtr));
  }

  /** Maps another session's allocation. */
  public static int cudaIpcOpenMemHandle(Pointer devPtr, cudaIpcMemHandle handle, int flags) {
    Library.requireParameter(devPtr, "devPtr", "cudaIpcOpenMemHandle");
    Library.requireParameter(handle, "handle", "cudaIpcOpenMemHandle");
    return API.report(
        RuntimeAccess.openMemory("cudaIpcOpenMemHandle", devPtr, handle.reserved, flags));
  }

  /** Gives the handle by which another session can open an interprocess event. */
  public static int cudaIpcGetEventHandle(cudaIpcEventHandle handle, cudaEvent_t event) {
    Library.requireParameter(handle, "handle", "cudaIpcGetEventHandle");
    return API.report(RuntimeAccess.exportEvent("cudaIpcGetEventHandle", handle.reserved, event));
  }

  /** Creates an event that is the same as another session's. */
  public static int cudaIpcOpenEventHandle(cudaEvent_t event, cudaIpcEventHandle handle) {
    Library.requireParameter(handle, "handle", "cudaIpcOpenEventHandle");
    return API.report(RuntimeAccess.openEvent("cudaIpcOpenEventHandle", event, handle.reserved));
  }
}
