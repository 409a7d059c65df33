package io.gpuwire;

import static io.gpuwire.testing.Checks.PATIENCE;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.SessionFixture.onNewThread;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcublas.JCublas2.cublasSaxpy;
import static jcuda.runtime.JCuda.cudaDeviceReset;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.cudaError.cudaErrorDevicesUnavailable;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.FaultyProxy;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A session outlives its connections, and its listeners hear of a drain or a loss. */
class ResumptionTest {
  @TempDir Path folder;
  private TestServer server;
  private FaultyProxy proxy;
  private Session session;
  private Session.Scope scope;

  private void open(String... flags) throws IOException {
    server = new TestServer("127.0.0.1:0", flags);
    proxy = new FaultyProxy(server, folder);
    session = new Session(server.options().withServer(proxy.address()));
    scope = session.enter();
    assertTrue(session.connect());
  }

  @AfterEach
  void close() {
    scope.close();
    session.close();
    proxy.close();
    server.close();
  }

  private static <T> CompletableFuture<T> hear(Consumer<Consumer<T>> listen) {
    CompletableFuture<T> news = new CompletableFuture<>();
    listen.accept(news::complete);
    return news.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  @Test
  void everyCallAndByteCountsOnceThroughCuts() throws IOException {
    open("--grace_period=10m");
    int count = (5 << 18) + 5;
    Pointer x = allocate(4L * count);
    Pointer sum = allocate(4L * count);
    Pointer one = Pointer.to(new float[] {1});
    cublasHandle blas = new cublasHandle();
    ok(cublasCreate(blas));
    ok(cudaMemset(sum, 0, 4L * count));
    float[] added = new float[count];
    float[] expected = new float[count];
    float[] found = new float[count];

    proxy.start("cut");
    // On the same host, the one connection carries only heartbeats.
    int cuts = session.transport().equals("grpc") ? 200 : 20;
    for (int round = 0; proxy.cuts() < cuts; round++) {
      int used =
          round % 2 == 0 ? count : count / 2; // A small upload is copied, a large one awaited.
      for (int i = 0; i < used; i++) {
        added[i] = (i + round) % 7;
        expected[i] += added[i] * (i < 1024 ? 21 : 1);
      }
      ok(cudaMemcpy(x, Pointer.to(added), 4L * used, cudaMemcpyHostToDevice));
      Arrays.fill(added, -1); // What is sent again must not come from here.
      for (int i = 0; i <= 20; i++) {
        ok(cublasSaxpy(blas, i == 0 ? used : 1024, one, x, 1, sum, 1));
      }
      ok(cudaMemcpy(Pointer.to(found), sum, 4L * count, cudaMemcpyDeviceToHost));
      assertArrayEquals(expected, found);
    }
  }

  @Test
  void frozenConnectionIsReplacedUntilTheGracePeriodEnds() throws Exception {
    open("--grace_period=6s", "--heartbeat=100ms");
    proxy.start("freeze");
    CompletableFuture<Integer> status = onNewThread(JCuda::cudaDeviceSynchronize);
    Thread.sleep(200);
    proxy.stop("freeze");
    ok(status.join());

    proxy.start("freeze");
    assertTrue(hear(session::onLost).join().contains("could not be restored within 6000 ms"));
    assertEquals(cudaErrorDevicesUnavailable, cudaDeviceSynchronize());
  }

  @Test
  void exitingEndsTheSessionAtOnce() throws IOException {
    open("--grace_period=10m");
    Gate gate = server.newGate();
    String client = LifetimeTest.Client.class.getName();
    try (ChildJvm jvm = new ChildJvm(Map.of(), client, server.address(), "" + gate.holdStream())) {
      ProcessHandle worker = gate.awaitArrival();
      gate.release();
      jvm.awaitExit(0);
      eventually("the worker to end", () -> !worker.isAlive());
    }
  }

  @Test
  void restartedServerRefusesWhatWasBeforeUntilAReset() throws IOException {
    open("--grace_period=10m");
    Pointer before = allocate(1 << 20);
    server.kill();
    server.close();
    server = new TestServer(server.address());
    assertFails(cudaErrorDevicesUnavailable, "the server restarted", cudaDeviceSynchronize());
    ok(cudaDeviceReset());
    ok(cudaMemset(allocate(1 << 20), 0, 1));
    assertEquals(cudaErrorInvalidValue, cudaMemset(before, 0, 1));
  }

  @Test
  void listenersHearOfADrainAndThenOfTheLoss() throws IOException {
    open("--drain_time=10m");
    ProcessHandle gateway = ProcessHandle.of(server.pid()).orElseThrow();
    CompletableFuture<Instant> draining = hear(session::onDraining);
    gateway.destroy();
    long minutes = Duration.between(Instant.now(), draining.join()).toMinutes();
    assertTrue(minutes >= 5 && minutes <= 10);
    assertEquals(draining.join(), hear(session::onDraining).join());
    ok(cudaDeviceSynchronize());
    gateway.destroy();
    assertTrue(hear(session::onLost).join().contains("shutting down"));
  }
}
