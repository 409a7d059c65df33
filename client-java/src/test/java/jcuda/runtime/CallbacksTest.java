package jcuda.runtime;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.logOf;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasGetLoggerCallback;
import static jcuda.jcublas.JCublas2.cublasLoggerConfigure;
import static jcuda.jcublas.JCublas2.cublasSetLoggerCallback;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.JCublas2.cublasSswap;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaLaunchHostFunc;
import static jcuda.runtime.JCuda.cudaStreamAddCallback;
import static jcuda.runtime.JCuda.cudaStreamQuery;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaError.cudaErrorDevicesUnavailable;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaError.cudaErrorNotPermitted;
import static jcuda.runtime.cudaError.cudaErrorNotReady;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertSame;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasLogCallback;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Callbacks in a stream, and cuBLAS's logger. */
class CallbacksTest extends SessionFixture {
  @Test
  void aCallbackGetsTheOriginalObjectsAndHoldsUpItsStream() {
    cudaStream_t stream = newStream();
    Object user = new Object();
    CompletableFuture<List<Object>> seen = new CompletableFuture<>();
    CompletableFuture<Void> release = new CompletableFuture<>();
    cudaStreamCallback callback =
        (s, status, data) -> {
          seen.complete(List.of(s, status, data, Thread.currentThread()));
          release.join();
        };
    assertEquals(cudaErrorInvalidValue, cudaStreamAddCallback(stream, callback, user, 1));
    ok(cudaStreamAddCallback(stream, callback, user, 0));
    assertSame(stream, seen.join().get(0));
    assertEquals(0, seen.join().get(1));
    assertSame(user, seen.join().get(2));
    assertNotSame(Thread.currentThread(), seen.join().get(3));
    assertEquals(cudaErrorNotReady, cudaStreamQuery(stream));
    assertHolds(upload(5), 5);
    release.complete(null);
    ok(cudaStreamSynchronize(stream));
  }

  @Test
  void whatACallbackThrowsIsPrintedAndTheNextOneRuns() {
    int[] status = {0};
    List<String> log =
        logOf(
            () -> {
              ok(
                  cudaLaunchHostFunc(
                      null,
                      text -> {
                        throw new AssertionError(text);
                      },
                      "thrown here"));
              ok(cudaLaunchHostFunc(null, unused -> status[0] = cudaDeviceSynchronize(), null));
              ok(cudaDeviceSynchronize());
            });
    assertContains("thrown here", String.join("\n", log));
    assertEquals(cudaErrorNotPermitted, status[0]);
  }

  @Test
  void aLostSessionTellsItsCallbacks() throws IOException {
    Faults faults = new Faults();
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    CompletableFuture<Integer> seen = new CompletableFuture<>();
    ok(cudaStreamAddCallback(faults.stream, (s, status, data) -> seen.complete(status), null, 0));
    gate.awaitArrival().destroyForcibly();
    assertEquals(cudaErrorDevicesUnavailable, seen.join());
  }

  @Test
  void theLoggerReachesItsCallbackAndItsFileWhileItIsOn(@TempDir Path folder) throws IOException {
    cublasHandle blas = newBlas();
    Pointer x = upload(1);
    StringBuilder text = new StringBuilder();
    cublasLogCallback callback = text::append;
    cublasLogCallback[] found = new cublasLogCallback[1];
    Path file = folder.resolve("log");
    assertEquals(CUBLAS_STATUS_INVALID_VALUE, cublasLoggerConfigure(1, 0, 0, folder.toString()));
    ok(cublasLoggerConfigure(1, 0, 0, file.toString()));
    try {
      ok(cublasSetLoggerCallback(callback));
      ok(cublasGetLoggerCallback(found));
      assertSame(callback, found[0]);
      ok(cublasSscal(blas, 1, host(2), x, 1));
    } finally {
      ok(cublasSetLoggerCallback(null));
      ok(cublasLoggerConfigure(0, 0, 0, null));
    }
    ok(cublasSswap(blas, 1, x, 1, upload(0), 1));
    assertContains("cublasSscal_v2", text.toString());
    assertFalse(text.toString().contains("cublasSswap"));
    assertEquals(text.toString(), Files.readString(file));
  }
}
