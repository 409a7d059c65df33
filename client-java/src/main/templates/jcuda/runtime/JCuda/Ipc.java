package jcuda.runtime;

import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.util.function.Function;
import jcuda.Pointer;

class Ipc {
  /** Gives the handle by which another session can open an allocation. */
  public static int cudaIpcGetMemHandle(cudaIpcMemHandle handle, Pointer devPtr) {
    Library.requireParameter(handle, "handle", "cudaIpcGetMemHandle");
    Library.requireParameter(devPtr, "devPtr", "cudaIpcGetMemHandle");
    return fillIpcHandle(
        handle.reserved,
        words -> ipcGetMemHandle("cudaIpcGetMemHandle", words, HostCalls.deviceAddress(devPtr)));
  }

  /** Maps another session's allocation. */
  public static int cudaIpcOpenMemHandle(Pointer devPtr, cudaIpcMemHandle handle, int flags) {
    Library.requireParameter(devPtr, "devPtr", "cudaIpcOpenMemHandle");
    Library.requireParameter(handle, "handle", "cudaIpcOpenMemHandle");
    return API.report(
        ipcOpenMemHandle("cudaIpcOpenMemHandle", devPtr, ipcWords(handle.reserved), flags));
  }

  /** Gives the handle by which another session can open an interprocess event. */
  public static int cudaIpcGetEventHandle(cudaIpcEventHandle handle, cudaEvent_t event) {
    Library.requireParameter(handle, "handle", "cudaIpcGetEventHandle");
    return fillIpcHandle(
        handle.reserved, words -> ipcGetEventHandle("cudaIpcGetEventHandle", words, event));
  }

  /** Creates an event that is the same as another session's. */
  public static int cudaIpcOpenEventHandle(cudaEvent_t event, cudaIpcEventHandle handle) {
    Library.requireParameter(handle, "handle", "cudaIpcOpenEventHandle");
    return API.report(
        ipcOpenEventHandle("cudaIpcOpenEventHandle", event, ipcWords(handle.reserved)));
  }

  private static IntBuffer asWords(byte[] handle) {
    return ByteBuffer.wrap(handle).order(ByteOrder.LITTLE_ENDIAN).asIntBuffer();
  }

  private static int[] ipcWords(byte[] handle) {
    int[] words = new int[handle.length / Integer.BYTES];
    asWords(handle).get(words);
    return words;
  }

  private static int fillIpcHandle(byte[] handle, Function<int[], Result> call) {
    int[] words = ipcWords(handle);
    Result result = call.apply(words);
    asWords(handle).put(words);
    return API.report(result);
  }
}
