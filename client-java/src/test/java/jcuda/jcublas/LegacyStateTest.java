package jcuda.jcublas;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.logOf;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas.cublasAlloc;
import static jcuda.jcublas.JCublas.cublasFree;
import static jcuda.jcublas.JCublas.cublasGetError;
import static jcuda.jcublas.JCublas.cublasInit;
import static jcuda.jcublas.JCublas.cublasSasum;
import static jcuda.jcublas.JCublas.cublasSetKernelStream;
import static jcuda.jcublas.JCublas.cublasShutdown;
import static jcuda.jcublas.JCublas.cublasSscal;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_ALLOC_FAILED;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INTERNAL_ERROR;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.Session;
import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import jcuda.CudaException;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The legacy API's implicit handle, last status and memory. */
class LegacyStateTest extends SessionFixture {
  @AfterEach
  void restoreSwitches() {
    JCublas.setExceptionsEnabled(false);
    JCublas.setLogLevel(LogLevel.LOG_ERROR);
  }

  private static void fail() {
    Pointer none = new Pointer();
    JCublas.cublasSgemm('N', 'N', -1, 1, 1, 1, none, 1, none, 1, 0, none, 1);
  }

  @Test
  void needsNoInitAndTakesAnyNumberOfThem() {
    JCublas.initialize();
    Pointer x = upload(3, -4);
    assertEquals(7, cublasSasum(2, x, 1));
    ok(cublasInit());
    ok(cublasInit());
    ok(cublasShutdown());
    ok(cublasShutdown());
    assertEquals(7, cublasSasum(2, x, 1));
  }

  @Test
  void getErrorGivesTheLastRoutinesStatusOnce() {
    fail();
    ok(cublasInit());
    assertEquals(CUBLAS_STATUS_INVALID_VALUE, onNewThread(JCublas::cublasGetError).join());
    ok(cublasGetError());
    fail();
    cublasSscal(1, 2, upload(1), 1);
    ok(cublasGetError());
    fail();
    ok(cublasShutdown());
    ok(cublasGetError());
  }

  @Test
  void exceptionsHaveASwitchOfTheirOwn() {
    JCublas2.setExceptionsEnabled(true);
    fail();
    JCublas2.setExceptionsEnabled(false);
    JCublas.setExceptionsEnabled(true);
    CudaException thrown = assertThrows(CudaException.class, LegacyStateTest::fail);
    assertEquals("CUBLAS_STATUS_INVALID_VALUE", thrown.getMessage());
    assertContains("cublasSgemm", thrown.getCause().getMessage());
    assertEquals(CUBLAS_STATUS_INVALID_VALUE, cublasGetError());
    ok(cublasGetError());
    assertThrows(CudaException.class, () -> cublasAlloc(0, 1, new Pointer()));
  }

  @Test
  void requiredNullsThrow() {
    Pointer x = upload(1, 2);
    assertEquals(
        "Parameter 'x' is null for cublasSscal",
        assertThrows(NullPointerException.class, () -> cublasSscal(1, 1, null, 1)).getMessage());
    assertEquals(
        "Parameter 'alpha' is null for cublasCscal",
        assertThrows(NullPointerException.class, () -> JCublas.cublasCscal(1, null, x, 1))
            .getMessage());
    assertThrows(NullPointerException.class, () -> JCublas.cublasSrotm(1, x, 1, x, 1, null));
  }

  @Test
  void loopThatChecksEveryStatusDoesNotWait() {
    Pointer x = upload(1, 2);
    cudaStream_t stream = newStream();
    ok(JCuda.cudaDeviceSynchronize());
    JCublas.setExceptionsEnabled(true);
    cublasSetKernelStream(stream);
    cublasSscal(2, 1, x, 1);
    Runnable step =
        () -> {
          cublasSscal(2, 2, x, 1);
          ok(cublasGetError());
        };
    assertEquals(0, waitsDuring(() -> IntStream.range(0, 10).forEach(i -> step.run())));
    ok(JCuda.cudaStreamSynchronize(stream));
    assertHolds(x, 1024, 2048);
    ok(cublasSetKernelStream(null));
  }

  @Test
  void routinesRunInTheKernelStream() throws IOException {
    Pointer x = upload(1);
    cudaStream_t stream = newStream();
    ok(cublasSetKernelStream(stream));
    Gate gate = server.newGate();
    cublasSscal(1, gate.holdStream(), x, 1);
    int status = JCuda.cudaStreamQuery(stream);
    gate.release();
    assertEquals(cudaError.cudaErrorNotReady, status);
    ok(JCuda.cudaStreamSynchronize(stream));
  }

  @Test
  void worksAfterAResetOfAHealthySession() {
    fail();
    ok(JCuda.cudaDeviceReset());
    ok(cublasInit());
    ok(cublasGetError());
    assertEquals(7, cublasSasum(2, upload(3, -4), 1));
  }

  @Test
  void worksAfterAResetOfAPoisonedSession() {
    TestServer.assumeOwnServer();
    cublasSscal(1, Faults.POISON, upload(1), 1);
    assertEquals(cudaError.cudaErrorIllegalAddress, JCuda.cudaDeviceSynchronize());
    ok(JCuda.cudaDeviceReset());
    ok(cublasInit());
    assertEquals(7, cublasSasum(2, upload(3, -4), 1));
  }

  @Test
  void eachSessionHasItsOwnHandleAndStatus() {
    fail();
    try (Session other = new Session(server.options())) {
      ok(within(other, JCublas::cublasGetError));
      assertEquals(2, within(other, () -> cublasSasum(1, upload(2), 1)));
    }
    assertEquals(CUBLAS_STATUS_INVALID_VALUE, cublasGetError());
  }

  @Test
  void withoutAServerNothingIsInitialized() {
    JCublas.setLogLevel(LogLevel.LOG_QUIET);
    try (Session unusable = new Session(server.options().withTransport("pigeon"))) {
      Runnable calls =
          () -> {
            assertFails(
                CUBLAS_STATUS_NOT_INITIALIZED, "pigeon", within(unusable, JCublas::cublasInit));
            assertEquals(0, within(unusable, () -> cublasSasum(1, new Pointer(), 1)));
            assertEquals(CUBLAS_STATUS_NOT_INITIALIZED, within(unusable, JCublas::cublasGetError));
            assertEquals(CUBLAS_STATUS_NOT_INITIALIZED, within(unusable, JCublas::cublasGetError));
          };
      assertEquals(List.of(), logOf(calls));
    }
  }

  @Test
  void allocAndFreeHaveStatusesOfTheirOwn() {
    Pointer x = new Pointer();
    ok(cublasAlloc(5, 3, x));
    ok(JCuda.cudaMemset(x, 0, 15));
    assertEquals(CUBLAS_STATUS_INTERNAL_ERROR, cublasFree(x.withByteOffset(1)));
    ok(cublasFree(x));
    assertEquals(CUBLAS_STATUS_INTERNAL_ERROR, cublasFree(x));
    assertFails(CUBLAS_STATUS_INVALID_VALUE, "not positive", cublasAlloc(-1, -1, x));
    assertEquals(new Pointer(), x);
    assertEquals(CUBLAS_STATUS_ALLOC_FAILED, cublasAlloc(1 << 30, 1 << 20, x));
    ok(cublasGetError());
    ok(JCuda.cudaGetLastError());
  }
}
