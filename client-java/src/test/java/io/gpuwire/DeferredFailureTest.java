package io.gpuwire;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.logOf;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static jcuda.jcudnn.JCudnn.cudnnGetVersion;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaGetErrorString;
import static jcuda.runtime.JCuda.cudaMemGetInfo;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.cudaError.cudaErrorIllegalAddress;
import static jcuda.runtime.cudaError.cudaErrorMemoryAllocation;
import static jcuda.runtime.cudaError.cudaErrorUnknown;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.SessionFixture;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Test;

/** Calls that fail after they have returned success. */
class DeferredFailureTest extends SessionFixture {
  private static int freeMemory() {
    return cudaMemGetInfo(new long[1], new long[1]);
  }

  @Test
  void failsItsThreadsNextWaitingCallAndIsLogged() {
    Faults faults = new Faults();
    Pointer memory = allocate(16);
    List<String> log =
        logOf(
            () -> {
              ok(faults.send(Faults.FAIL));
              assertFails(cudaErrorUnknown, "cublasSscal", cudaFree(memory));
            });
    assertEquals(1, log.size(), log::toString);
    assertContains("cublasSscal: CUBLAS_STATUS_EXECUTION_FAILED", log.get(0));
    ok(cudaFree(memory)); // The first did not run.
    assertEquals(1, waitsDuring(() -> ok(faults.send(1))), "the shape is forgotten");
  }

  @Test
  void reachesOtherThreadsOnlyAtASynchronizeAndOnce() throws Exception {
    Faults faults = new Faults();
    ExecutorService other = Executors.newSingleThreadExecutor();
    try {
      Callable<Integer> query = () -> within(session, DeferredFailureTest::freeMemory);
      Callable<Integer> synchronize = () -> within(session, JCuda::cudaDeviceSynchronize);
      ok(other.submit(query).get());
      ok(faults.send(Faults.FAIL));
      ok(other.submit(query).get());
      assertEquals(cudaErrorUnknown, other.submit(synchronize).get());
      ok(other.submit(synchronize).get());
      assertEquals(cudaErrorUnknown, freeMemory());
      ok(cudaDeviceSynchronize());
      ok(onNewThread(JCuda::cudaDeviceSynchronize).join());
    } finally {
      other.shutdown();
    }
  }

  @Test
  void isNotLostToAFunctionWithoutAStatus() {
    ok(new Faults().send(Faults.FAIL));
    assertEquals(
        1,
        waitsDuring(() -> assertContains("memory", cudaGetErrorString(cudaErrorMemoryAllocation))));
    assertTrue(cudnnGetVersion() >= 90_000);
    assertEquals(cudaErrorUnknown, freeMemory());
  }

  @Test
  void stickyErrorReachesEveryThreadAndEndsPipelining() {
    Faults faults = new Faults();
    Pointer memory = allocate(16);
    ok(cudaMemset(memory, 0, 16));
    ok(faults.send(Faults.POISON));
    assertEquals(cudaErrorIllegalAddress, cudaDeviceSynchronize());
    assertEquals(cudaErrorIllegalAddress, cudaMemset(memory, 0, 16));
    assertEquals(cudaErrorIllegalAddress, onNewThread(() -> cudaMemset(memory, 0, 16)).join());
  }
}
