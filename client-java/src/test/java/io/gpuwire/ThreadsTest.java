package io.gpuwire;

import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.download;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.randomBytes;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasSaxpy;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.JCuda.cudaMemsetAsync;
import static jcuda.runtime.JCuda.cudaStreamPerThread;
import static jcuda.runtime.JCuda.cudaStreamQuery;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaError.cudaErrorNotReady;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** Threads that share a session. */
class ThreadsTest extends SessionFixture {
  private static final int LARGE = 48 << 20;

  /** Small calls that wait, on a stream of their own. */
  private static Runnable smallCalls() {
    cudaStream_t stream = newStream();
    Pointer memory = allocate(1);
    return () -> {
      for (byte value = 0; value < 50; value++) {
        byte[] back = {-1};
        ok(cudaMemsetAsync(memory, value, 1, stream));
        ok(cudaMemcpyAsync(Pointer.to(back), memory, 1, cudaMemcpyDeviceToHost, stream));
        assertEquals(value, back[0]);
      }
    };
  }

  private void assertGoesOnBeside(Function<cudaStream_t, Integer> call) throws IOException {
    Faults faults = new Faults();
    Runnable small = smallCalls();
    small.run();
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    gate.awaitArrival();
    CompletableFuture<Integer> held = startWaiting(() -> call.apply(faults.stream));
    small.run();
    assertFalse(held.isDone());
    gate.release();
    ok(held.join());
  }

  @Test
  void smallCallsGoOnBesideASynchronize() throws IOException {
    assertGoesOnBeside(JCuda::cudaStreamSynchronize);
  }

  @Test
  void smallCallsGoOnBesideLargeCopies() throws IOException {
    byte[] sent = randomBytes(LARGE);
    byte[] back = new byte[LARGE];
    Pointer memory = allocate(LARGE);
    assertGoesOnBeside(
        stream ->
            cudaMemcpyAsync(memory, Pointer.to(sent), LARGE, cudaMemcpyDefault, stream)
                + cudaStreamSynchronize(stream));
    assertGoesOnBeside(
        stream -> cudaMemcpyAsync(Pointer.to(back), memory, LARGE, cudaMemcpyDefault, stream));
    assertArrayEquals(sent, back);
  }

  @Test
  void whatAThreadIssuedBeforeItSignalledComesFirst() {
    float[] values = new float[1 << 20];
    Pointer memory = allocate(4L * values.length);
    for (int round = 1; round <= 10; round++) {
      Arrays.fill(values, round);
      ok(
          onNewThread(
                  () ->
                      cudaMemcpy(memory, Pointer.to(values), 4L * values.length, cudaMemcpyDefault))
              .join());
      assertHolds(memory.withByteOffset(4L * values.length - 4), round);
    }
  }

  @Test
  void interruptAbandonsNoCallAndStaysSet() throws IOException {
    Faults faults = new Faults();
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    CompletableFuture<Thread> waiter = new CompletableFuture<>();
    CompletableFuture<Integer> status =
        startWaiting(
            () -> {
              waiter.complete(Thread.currentThread());
              int result = cudaStreamSynchronize(faults.stream);
              assertTrue(Thread.interrupted());
              return result;
            });
    waiter.join().interrupt();
    assertEquals(cudaErrorNotReady, cudaStreamQuery(faults.stream));
    assertFalse(status.isDone());
    gate.release();
    ok(status.join());
  }

  @Test
  void interruptedThreadConnectsAndCopies() {
    try (Session fresh = new Session(server.options())) {
      float[] values = new float[1 << 21];
      Arrays.fill(values, 3);
      Thread.currentThread().interrupt();
      float[] back = within(fresh, () -> download(upload(values), values.length));
      assertTrue(Thread.interrupted());
      assertArrayEquals(values, back);
    }
  }

  @Test
  void twoHundredThreadsShareASession() {
    cublasHandle blas = newBlas();
    Pointer one = upload(1);
    CompletableFuture<Void> start = new CompletableFuture<>();
    List<CompletableFuture<float[]>> results = new ArrayList<>();
    for (int i = 0; i < 200; i++) {
      float[] mine = new float[i % 10 == 0 ? 300_000 : 1];
      mine[0] = i;
      results.add(
          onNewThread(
              () -> {
                start.join();
                Pointer sum = upload(mine);
                for (int step = 0; step < 50; step++) {
                  ok(cublasSaxpy(blas, 1, host(2), one, 1, sum, 1));
                }
                float[] back = download(sum, mine.length);
                ok(cudaFree(sum));
                return back;
              }));
    }
    start.complete(null);
    for (int i = 0; i < results.size(); i++) {
      assertEquals(i + 100f, results.get(i).join()[0]);
    }
  }

  @Test
  void shortLivedThreadsLeakNothing() {
    Pointer memory = allocate(4);
    runThreads(1000, () -> cudaMemset(memory, 0, 4));
    long before = heapInUse();
    runThreads(100_000, () -> cudaMemset(memory, 0, 4));
    long growth = heapInUse() - before;
    assertTrue(growth < 100_000 * 16, "the heap grew by " + growth + " bytes");
  }

  @Test
  void workerDropsThePerThreadStreamsOfEndedThreads() throws IOException {
    Path tasks = Path.of("/proc", Long.toString(new Faults().worker(server).pid()), "task");
    Pointer memory = allocate(4);
    int before = tasks.toFile().list().length;
    runThreads(100, () -> cudaMemsetAsync(memory, 0, 4, cudaStreamPerThread));
    eventually("the worker's threads to end", () -> tasks.toFile().list().length < before + 20);
  }

  /** Returns once the session has told the worker that they have ended. */
  private void runThreads(int count, Supplier<Integer> call) {
    for (int started = 0; started < count; started += 20) {
      Stream.generate(() -> onNewThread(call))
          .limit(20)
          .toList()
          .forEach(status -> ok(status.join()));
    }
    eventually(
        "the threads to be collected",
        () -> {
          System.gc();
          return session.statistics().threads() == 1;
        });
    ok(cudaDeviceSynchronize());
  }

  private static long heapInUse() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
