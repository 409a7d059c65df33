package jcuda.driver;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.upload;
import static jcuda.driver.CUresult.CUDA_ERROR_CONTEXT_IS_DESTROYED;
import static jcuda.driver.CUresult.CUDA_ERROR_ILLEGAL_ADDRESS;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_CONTEXT;
import static jcuda.driver.CUresult.CUDA_ERROR_INVALID_VALUE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_PERMITTED;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_SUPPORTED;
import static jcuda.driver.JCudaDriver.align;
import static jcuda.driver.JCudaDriver.cuCtxCreate;
import static jcuda.driver.JCudaDriver.cuCtxDestroy;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxPopCurrent;
import static jcuda.driver.JCudaDriver.cuCtxPushCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSetCacheConfig;
import static jcuda.driver.JCudaDriver.cuCtxSetCurrent;
import static jcuda.driver.JCudaDriver.cuCtxSynchronize;
import static jcuda.driver.JCudaDriver.cuDeviceGetName;
import static jcuda.driver.JCudaDriver.cuDevicePrimaryCtxRetain;
import static jcuda.driver.JCudaDriver.cuEventCreate;
import static jcuda.driver.JCudaDriver.cuEventDestroy;
import static jcuda.driver.JCudaDriver.cuEventRecord;
import static jcuda.driver.JCudaDriver.cuGetErrorName;
import static jcuda.driver.JCudaDriver.cuGetErrorString;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuLaunchHostFunc;
import static jcuda.driver.JCudaDriver.cuStreamAddCallback;
import static jcuda.driver.JCudaDriver.cuStreamCreate;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuStreamWaitEvent;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaFreeHost;
import static jcuda.runtime.JCuda.cudaGetLastError;
import static jcuda.runtime.JCuda.cudaMallocHost;
import static jcuda.runtime.JCuda.cudaMemset;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.SessionFixture;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import jcuda.CudaException;
import jcuda.Pointer;
import org.junit.jupiter.api.Test;

/** Contexts, and the methods of JCudaDriver that differ from C's. */
class ContextsTest extends SessionFixture {
  private static CUcontext create() {
    CUcontext context = new CUcontext();
    ok(cuCtxCreate(context, 0, new CUdevice()));
    return context;
  }

  private static CUcontext current() {
    CUcontext context = new CUcontext();
    ok(cuCtxGetCurrent(context));
    return context;
  }

  @Test
  void theRuntimeTakesThePrimaryContextOnlyIfThereIsNone() {
    assertFails(
        CUDA_ERROR_INVALID_CONTEXT, "no current context", cuStreamCreate(new CUstream(), 0));
    assertEquals(0, cudaGetLastError());
    Pointer kept = upload(1, 2);
    CUcontext primary = new CUcontext();
    ok(cuDevicePrimaryCtxRetain(primary, new CUdevice()));
    assertEquals(primary, current());

    CUcontext own = create();
    Pointer gone = upload(3, 4);
    Pointer pinned = new Pointer();
    ok(cudaMallocHost(pinned, 8));
    ok(cudaMemset(gone, 0, 8));
    assertEquals(new CUcontext(), onNewThread(ContextsTest::current).join());
    ok(cuCtxDestroy(own));
    assertEquals(primary, current());
    assertEquals(CUDA_ERROR_INVALID_VALUE, cudaMemset(gone, 0, 8));
    assertEquals(CUDA_ERROR_INVALID_VALUE, cudaFreeHost(pinned));
    assertFails(CUDA_ERROR_INVALID_CONTEXT, "destroyed", cuCtxSetCurrent(own));
    assertHolds(kept, 1, 2);
  }

  @Test
  void anotherThreadLearnsAtOnceThatItsContextHasGone() {
    CUcontext own = create();
    ok(cuCtxSetCacheConfig(1));
    ok(onNewThread(() -> cuCtxDestroy(own)).join());
    assertEquals(CUDA_ERROR_CONTEXT_IS_DESTROYED, cuCtxSetCacheConfig(1));
  }

  @Test
  void switchingContextsAndQueueingWorkDoNotWait() {
    CUcontext first = create();
    CUcontext second = create();
    Runnable round =
        () -> {
          CUstream stream = new CUstream();
          CUevent event = new CUevent();
          ok(cuCtxSetCurrent(second));
          ok(cuCtxPushCurrent(first));
          ok(cuStreamCreate(stream, 0));
          ok(cuEventCreate(event, 0));
          ok(cuEventRecord(event, stream));
          ok(cuStreamWaitEvent(null, event, 0));
          ok(cuEventDestroy(event));
          ok(cuStreamDestroy(stream));
          ok(cuCtxPopCurrent(new CUcontext()));
        };
    round.run();
    assertEquals(0, waitsDuring(round));
  }

  @Test
  void destroyingAContextAfterAFaultGivesAFreshWorker() {
    CUcontext own = create();
    ok(new Faults().send(Faults.POISON));
    assertEquals(CUDA_ERROR_ILLEGAL_ADDRESS, cudaDeviceSynchronize());
    ok(cuCtxDestroy(own));
    assertEquals(new CUcontext(), current());
    create();
    assertHolds(upload(5), 5);
  }

  @Test
  void callbacksGetTheirObjects() {
    create();
    CUstream stream = new CUstream();
    ok(cuStreamCreate(stream, 0));
    List<Object> seen = new CopyOnWriteArrayList<>();
    ok(
        cuStreamAddCallback(
            stream, (own, status, data) -> seen.addAll(List.of(own, status, data)), "a", 0));
    ok(cuLaunchHostFunc(stream, data -> seen.addAll(List.of(data, cuCtxSynchronize())), "b"));
    ok(cuStreamSynchronize(stream));
    assertEquals(List.of(stream, 0, "a", "b", CUDA_ERROR_NOT_PERMITTED), seen);
  }

  @Test
  void statusesHaveNamesWithOrWithoutAServer() {
    String[] text = new String[1];
    ok(cuGetErrorName(CUDA_ERROR_INVALID_CONTEXT, text));
    assertEquals("CUDA_ERROR_INVALID_CONTEXT", text[0]);
    for (int connected = 0; connected < 2; connected++) {
      ok(cuGetErrorString(2, text));
      assertEquals("out of memory", text[0]);
      assertEquals(2L * connected, session.statistics().calls());
      ok(cuInit(0));
    }
    assertEquals(CUDA_ERROR_INVALID_VALUE, cuGetErrorString(998, text));
    assertNull(text[0]);
    JCudaDriver.setExceptionsEnabled(true);
    assertEquals(
        "CUDA_ERROR_INVALID_CONTEXT",
        assertThrows(CudaException.class, JCudaDriver::cuCtxSynchronize).getMessage());
  }

  @Test
  void aNameIsCutToItsArray() {
    byte[] whole = new byte[100];
    byte[] part = {9, 9, 9};
    ok(cuDeviceGetName(whole, 100, new CUdevice()));
    ok(cuDeviceGetName(part, 100, new CUdevice()));
    assertArrayEquals(new byte[] {whole[0], whole[1], 0}, part);
    assertEquals(List.of(0, 8, 8, 16), Stream.of(0, 1, 8, 9).map(n -> align(n, 8)).toList());
  }

  @Test
  void whatCannotWorkSaysWhyWithoutACall() throws ReflectiveOperationException {
    int count = 0;
    for (Method method : JCudaDriver.class.getMethods()) {
      if (method
          .getName()
          .matches("cu(GL.*|Graphics.*|.*Luid.*|ProfilerInitialize|StreamBatchMemOp)")) {
        Object[] zeros =
            Stream.of(method.getParameterTypes())
                .map(type -> Array.get(Array.newInstance(type, 1), 0))
                .toArray();
        assertFails(
            CUDA_ERROR_NOT_SUPPORTED,
            method.getName() + ": CUDA_ERROR_NOT_SUPPORTED: ",
            (int) method.invoke(null, zeros));
        count++;
      }
    }
    assertEquals(23, count);
    assertEquals(0, session.statistics().calls());
    assertEquals(0, cudaGetLastError());
  }
}
