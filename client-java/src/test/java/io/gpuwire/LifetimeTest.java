package io.gpuwire;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_EXECUTION_FAILED;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_EXECUTION_FAILED;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaStreamQuery;
import static jcuda.runtime.cudaError.cudaErrorDevicesUnavailable;
import static jcuda.runtime.cudaError.cudaErrorInvalidResourceHandle;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.Device;
import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.jcudnn.cudnnHandle;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** How sessions end. */
class LifetimeTest extends SessionFixture {
  /** Sets the server in code and uses both connections. Given a command, it sends it and waits. */
  static final class Client {
    private Client() {}

    public static void main(String[] args) {
      assertTrue(Session.configureDefault(new Options().withServer(args[0])));
      Faults faults = new Faults();
      assertFalse(Session.configureDefault(new Options()));
      upload(new float[1 << 20]);
      if (args.length > 1) {
        ok(faults.send(Float.parseFloat(args[1])));
        ok(cudaDeviceSynchronize());
      }
      List<Thread> keepers =
          Thread.getAllStackTraces().keySet().stream().filter(t -> !t.isDaemon()).toList();
      assertEquals(List.of(Thread.currentThread()), keepers);
    }
  }

  /** Ends the current session while one thread synchronises and another is in a large copy. */
  private static void assertEndsEveryWait(
      TestServer server, String detail, Consumer<ProcessHandle> end) throws IOException {
    Faults faults = new Faults();
    Pointer memory = allocate(8 << 20);
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    ProcessHandle worker = gate.awaitArrival();
    CompletableFuture<Integer> synchronize = startWaiting(JCuda::cudaDeviceSynchronize);
    CompletableFuture<Integer> copy =
        startWaiting(
            () ->
                cudaMemcpyAsync(
                    Pointer.to(new byte[8 << 20]),
                    memory,
                    8 << 20,
                    cudaMemcpyDefault,
                    faults.stream));
    end.accept(worker);
    assertEquals(cudaErrorDevicesUnavailable, synchronize.join());
    assertEquals(cudaErrorDevicesUnavailable, copy.join());
    assertFails(CUBLAS_STATUS_EXECUTION_FAILED, detail, faults.send(1));
    assertEquals(CUDNN_STATUS_EXECUTION_FAILED, cudnnCreate(new cudnnHandle()));
    assertFalse(Session.current().connect());
    awaitEnd(worker);
  }

  /** An orphan that nothing has reaped yet counts as alive, but no longer has a program. */
  private static void awaitEnd(ProcessHandle worker) {
    eventually("the worker to end", () -> worker.info().command().isEmpty());
  }

  @Test
  void killedWorkerGivesErrorsAndSparesOtherSessions() throws IOException {
    assertEndsEveryWait(server, "lost the session", ProcessHandle::destroyForcibly);
    try (Session other = new Session(server.options())) {
      ok(within(other, JCuda::cudaDeviceSynchronize));
    }
  }

  @Test
  void killedServerGivesErrors() throws IOException {
    try (TestServer doomed = new TestServer();
        Session lost = new Session(doomed.options())) {
      Session.Scope scope = lost.enter();
      assertEndsEveryWait(doomed, doomed.address(), worker -> doomed.kill());
      scope.close();
    }
  }

  @Test
  void closingEndsTheWorker() throws IOException {
    assertEndsEveryWait(server, "closed", worker -> session.close());
  }

  @Test
  void killedClientsWorkerEnds() throws IOException {
    Gate gate = server.newGate();
    ChildJvm jvm =
        new ChildJvm(Map.of(), Client.class.getName(), server.address(), "" + gate.holdStream());
    ProcessHandle worker;
    try (jvm) {
      worker = gate.awaitArrival();
      assertTrue(worker.info().command().isPresent());
    }
    awaitEnd(worker);
  }

  @Test
  void jvmExitsByItself() throws IOException {
    try (ChildJvm jvm = new ChildJvm(Map.of(), Client.class.getName(), server.address())) {
      assertEquals("", jvm.awaitExit(0));
    }
  }

  @Test
  void handlesBelongToTheirSession() {
    cudaStream_t stream = newStream();
    try (Session other = new Session(server.options())) {
      within(other, Device::newStream);
      assertEquals(cudaErrorInvalidResourceHandle, within(other, () -> cudaStreamQuery(stream)));
    }
    ok(cudaStreamQuery(stream));
  }
}
