package io.gpuwire;

import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.randomBytes;
import static jcuda.runtime.JCuda.cudaMallocHost;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpy2D;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaError.cudaErrorDevicesUnavailable;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** Copies that need a window or chunks. ManyCoresTest runs these with several threads to a copy. */
class LargeCopiesTest extends SessionFixture {
  private static final int MIB = 1 << 20;

  /** More than a window and than a download's credit, and no whole number of pieces. */
  private static final int SIZE = 19 * MIB + 4099;

  private static int copy(Pointer to, Pointer from, long size, cudaStream_t stream) {
    return cudaMemcpyAsync(to, from, size, cudaMemcpyDefault, stream);
  }

  /** Each round sends other bytes. All uploads but the first are streamed. */
  private static int goBothWays(int size, int rounds) {
    cudaStream_t stream = newStream();
    Pointer device = allocate(size);
    byte[] sent = randomBytes(size + rounds);
    byte[] back = new byte[size];
    for (int round = 0; round < rounds; round++) {
      ok(copy(device, Pointer.to(sent).withByteOffset(round), size, stream));
      ok(copy(Pointer.to(back), device, size, stream));
      assertEquals(-1, Arrays.mismatch(sent, round, round + size, back, 0, size));
    }
    return 0;
  }

  @Test
  void piecesMayEndInsideElementsAndRows() {
    byte[] sent = randomBytes(SIZE);
    Pointer device = allocate(SIZE);
    ok(cudaMemcpy(device, Pointer.to(sent), SIZE, cudaMemcpyDefault));
    long[] heap = new long[SIZE / Long.BYTES + 2];
    ok(cudaMemcpy(Pointer.to(heap).withByteOffset(3), device, SIZE, cudaMemcpyDefault));
    ByteBuffer direct = ByteBuffer.allocateDirect(8 * heap.length).order(ByteOrder.nativeOrder());
    direct.asLongBuffer().put(heap);
    assertEquals(-1, direct.slice(3, SIZE).mismatch(ByteBuffer.wrap(sent)));

    int width = 1001;
    int pitch = 1013;
    int height = SIZE / pitch;
    Pointer floats = Pointer.to(direct.asFloatBuffer()).withByteOffset(3);
    ok(cudaMemcpy2D(device, width, floats, pitch, width, height, cudaMemcpyDefault));
    byte[] back = new byte[height * pitch];
    ok(cudaMemcpy2D(Pointer.to(back), pitch, device, width, width, height, cudaMemcpyDefault));
    for (int row = 0; row < height; row++) {
      Arrays.fill(sent, row * pitch + width, (row + 1) * pitch, (byte) 0);
    }
    assertEquals(-1, Arrays.mismatch(sent, 0, back.length, back, 0, back.length));
  }

  @Test
  void manyThreadsCopyAtOnce() {
    IntStream.range(0, 5)
        .mapToObj(i -> onNewThread(() -> goBothWays(SIZE >> i, 3)))
        .toList()
        .forEach(CompletableFuture::join);
  }

  @Test
  void copiesThatWaitForTheirStreamHoldNoOtherUp() throws IOException {
    Faults faults = new Faults();
    byte[] sent = randomBytes(2 * MIB);
    Pointer device = allocate(sent.length);
    ok(copy(device, Pointer.to(sent), sent.length, faults.stream));
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    byte[][] back = new byte[3][sent.length];
    List<CompletableFuture<Integer>> held =
        Arrays.stream(back)
            .map(to -> startWaiting(() -> copy(Pointer.to(to), device, to.length, faults.stream)))
            .toList();
    goBothWays(SIZE, 2);
    assertFalse(held.stream().anyMatch(CompletableFuture::isDone));
    gate.release();
    for (int i = 0; i < back.length; i++) {
      ok(held.get(i).join());
      assertArrayEquals(sent, back[i]);
    }
  }

  @Test
  void anUploadToABusyStreamKeepsItsBytesWhileOtherCopiesGoBy() throws IOException {
    Faults faults = new Faults();
    byte[] sent = randomBytes(MIB + 100); // CUDA would take so short a tail at the call.
    Pointer device = allocate(sent.length);
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    ok(copy(device, Pointer.to(sent), sent.length, faults.stream));
    goBothWays(4 * MIB, 1);
    gate.release();
    byte[] back = new byte[sent.length];
    ok(copy(Pointer.to(back), device, back.length, faults.stream));
    assertArrayEquals(sent, back);
  }

  @Test
  void refusedCopiesLeaveNothingBehind() {
    Pointer small = allocate(4);
    Pointer host = Pointer.to(new byte[SIZE]);
    for (int i = 0; i < 3; i++) {
      assertEquals(cudaErrorInvalidValue, copy(small, host, SIZE, null));
      assertEquals(cudaErrorInvalidValue, copy(host, small, SIZE, null));
    }
    goBothWays(SIZE, 2);
  }

  @Test
  void aHailOfInterruptsHarmsNothing() {
    CompletableFuture<Thread> victim = new CompletableFuture<>();
    CompletableFuture<Integer> status =
        onNewThread(
            () -> {
              victim.complete(Thread.currentThread());
              Thread.currentThread().interrupt();
              for (int i = 0; i < 20; i++) {
                ok(cudaMallocHost(new Pointer(), 4096));
              }
              goBothWays(SIZE, 2);
              goBothWays(4, 200);
              assertTrue(Thread.interrupted());
              return 0;
            });
    eventually(
        "the calls",
        () -> {
          victim.join().interrupt();
          return status.isDone();
        });
    ok(status.join());
    goBothWays(MIB, 1);
  }

  @Test
  void aKilledWorkerEndsEveryKindOfWait() throws IOException {
    Faults faults = new Faults();
    int size = 80 * MIB; // More than the worker stages.
    Pointer device = allocate(size);
    Pointer host = Pointer.to(new byte[size]);
    Pointer pinned = new Pointer();
    ok(cudaMallocHost(pinned, MIB));
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    ProcessHandle worker = gate.awaitArrival();
    ok(copy(pinned, device, MIB, faults.stream));
    Supplier<Integer> download = () -> copy(host, device, size, faults.stream);
    Supplier<Integer> upload = () -> copy(device, host, size, faults.stream);
    List<CompletableFuture<Integer>> waits = new ArrayList<>();
    // The first two take the windows, if there are any.
    for (Supplier<Integer> call : List.of(download, upload, download, upload)) {
      waits.add(startWaiting(call));
    }
    waits.add(startWaiting(() -> cudaStreamSynchronize(faults.stream)));
    worker.destroyForcibly();
    waits.forEach(status -> assertEquals(cudaErrorDevicesUnavailable, status.join()));
  }
}
