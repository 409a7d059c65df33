package jcuda.runtime;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.download;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED;
import static jcuda.runtime.JCuda.cudaDeviceReset;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaFreeHost;
import static jcuda.runtime.JCuda.cudaGetLastError;
import static jcuda.runtime.JCuda.cudaMallocHost;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.cudaError.cudaErrorDevicesUnavailable;
import static jcuda.runtime.cudaError.cudaErrorIllegalAddress;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.Test;

/** cudaDeviceReset, on healthy and on broken sessions. */
class ResetTest extends SessionFixture {
  @Test
  void aHealthySessionKeepsItsWorkerAndLosesAllElse() throws IOException {
    Faults faults = new Faults();
    ProcessHandle worker = faults.worker(server);
    Pointer memory = allocate(100);
    Pointer pinned = new Pointer();
    ok(cudaMallocHost(pinned, 100));
    ok(cudaMemset(memory, 0, 100));
    ok(cudaDeviceReset());
    assertEquals(cudaErrorInvalidValue, cudaMemset(memory, 0, 100));
    assertEquals(cudaErrorInvalidValue, cudaFreeHost(pinned));
    assertEquals(CUBLAS_STATUS_NOT_INITIALIZED, faults.send(2));
    assertEquals(worker, new Faults().worker(server));
  }

  @Test
  void aFaultOrALostWorkerGivesAFreshOneThatRefusesWhatIsOld() throws IOException {
    List<Pointer> old = new ArrayList<>();
    for (int harm = 0; harm < 3; harm++) {
      Faults faults = new Faults();
      ProcessHandle worker = faults.worker(server);
      old.add(upload(1, 2));
      if (harm == 0) {
        worker.destroyForcibly();
        eventually("the worker to end", () -> !worker.isAlive());
      } else {
        ok(faults.send(Faults.POISON));
      }
      if (harm == 1) {
        assertEquals(cudaErrorIllegalAddress, cudaDeviceSynchronize());
      }
      ok(cudaDeviceReset());
      ok(cudaGetLastError());
      eventually("the old worker to end", () -> !worker.isAlive());
      assertEquals(CUBLAS_STATUS_NOT_INITIALIZED, faults.send(2));
      assertHolds(upload(3, 4), 3, 4);
      cublasHandle blas = newBlas();
      for (Pointer pointer : old) {
        assertFails(
            CUBLAS_STATUS_INVALID_VALUE,
            "before the last cudaDeviceReset",
            cublasSscal(blas, 2, host(2), pointer, 1));
      }
    }
  }

  @Test
  void manyThreadsRecoverOnce() {
    int threads = 12;
    Faults faults = new Faults();
    Phaser steps = new Phaser(threads + 1);
    List<CompletableFuture<float[]>> results = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      results.add(
          onNewThread(
              () -> {
                int first = cudaDeviceSynchronize();
                steps.arriveAndAwaitAdvance();
                steps.arriveAndAwaitAdvance();
                int reset = cudaDeviceReset();
                Pointer memory = upload(first, reset, 7);
                steps.arriveAndAwaitAdvance();
                return download(memory, 3);
              }));
    }
    steps.arriveAndAwaitAdvance();
    ok(faults.send(Faults.POISON));
    assertEquals(cudaErrorIllegalAddress, cudaDeviceSynchronize());
    steps.arriveAndAwaitAdvance();
    eventually("the others", () -> steps.getUnarrivedParties() == 1);
    ok(cudaDeviceReset());
    steps.arrive();
    results.forEach(result -> assertArrayEquals(new float[] {0, 0, 7}, result.join()));
  }

  @Test
  void aClosedSessionStaysClosed() {
    ok(cudaDeviceSynchronize());
    session.close();
    assertFails(cudaErrorDevicesUnavailable, "closed", cudaDeviceReset());
  }
}
