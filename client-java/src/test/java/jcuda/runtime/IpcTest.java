package jcuda.runtime;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaEventCreateWithFlags;
import static jcuda.runtime.JCuda.cudaEventDisableTiming;
import static jcuda.runtime.JCuda.cudaEventInterprocess;
import static jcuda.runtime.JCuda.cudaEventRecord;
import static jcuda.runtime.JCuda.cudaIpcCloseMemHandle;
import static jcuda.runtime.JCuda.cudaIpcGetEventHandle;
import static jcuda.runtime.JCuda.cudaIpcGetMemHandle;
import static jcuda.runtime.JCuda.cudaIpcMemLazyEnablePeerAccess;
import static jcuda.runtime.JCuda.cudaIpcOpenEventHandle;
import static jcuda.runtime.JCuda.cudaIpcOpenMemHandle;
import static jcuda.runtime.JCuda.cudaStreamWaitEvent;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.Session;
import io.gpuwire.testing.SessionFixture;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

/** Memory and events that two sessions use. */
class IpcTest extends SessionFixture {
  @Test
  void anotherSessionWorksOnTheSameMemoryAfterTheSameEvent() {
    Pointer memory = upload(1, 2, 3);
    cudaEvent_t event = new cudaEvent_t();
    cudaIpcMemHandle memoryHandle = new cudaIpcMemHandle();
    cudaIpcEventHandle eventHandle = new cudaIpcEventHandle();
    ok(cudaEventCreateWithFlags(event, cudaEventInterprocess | cudaEventDisableTiming));
    ok(cudaIpcGetMemHandle(memoryHandle, memory));
    ok(cudaIpcGetEventHandle(eventHandle, event));
    ok(cudaEventRecord(event, null));
    assertEquals(1, waitsDuring(() -> ok(cudaEventRecord(event, null))));
    try (Session other = new Session(server.options())) {
      ok(within(other, () -> scale(memoryHandle, eventHandle)));
    }
    assertHolds(memory, 2, 4, 6);
  }

  private static int scale(cudaIpcMemHandle memoryHandle, cudaIpcEventHandle eventHandle) {
    Pointer memory = new Pointer();
    cudaEvent_t event = new cudaEvent_t();
    assertFails(
        cudaErrorInvalidValue,
        "not from this server",
        cudaIpcOpenMemHandle(memory, new cudaIpcMemHandle(), cudaIpcMemLazyEnablePeerAccess));
    ok(cudaIpcOpenMemHandle(memory, memoryHandle, cudaIpcMemLazyEnablePeerAccess));
    ok(cudaIpcOpenEventHandle(event, eventHandle));
    ok(cudaStreamWaitEvent(null, event, 0));
    ok(cublasSscal(newBlas(), 3, host(2), memory, 1));
    ok(cudaDeviceSynchronize());
    return cudaIpcCloseMemHandle(memory);
  }
}
