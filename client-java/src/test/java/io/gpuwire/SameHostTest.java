package io.gpuwire;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.logOf;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.upload;
import static io.gpuwire.testing.SessionFixture.within;
import static jcuda.jcublas.JCublas2.cublasSaxpy;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaFreeHost;
import static jcuda.runtime.JCuda.cudaMallocHost;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaError.cudaErrorDevicesUnavailable;
import static jcuda.runtime.cudaError.cudaErrorNoDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.TestServer;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What is particular to shared memory (docs/same-host.md). */
class SameHostTest {
  private static final long REPLY_RING = 2 * 4096 + (13 << 19);

  private final TestServer server = TestServer.shared();
  private final Session session = new Session(server.options().withTransport("shm"));
  private Session.Scope scope;

  /** The session's own. */
  private RandomAccessFile file;

  /** This process's descriptors of shared memory, by their file's former name. */
  private static Map<Path, File> openFiles() {
    Map<Path, File> files = new HashMap<>();
    for (File descriptor : new File("/proc/self/fd").listFiles()) {
      try {
        files.put(Files.readSymbolicLink(descriptor.toPath()), descriptor);
      } catch (IOException e) {
        // It has been closed meanwhile.
      }
    }
    files.keySet().removeIf(name -> !name.startsWith("/dev/shm"));
    return files;
  }

  private static Pointer pinned(long bytes) {
    Pointer pointer = new Pointer();
    ok(cudaMallocHost(pointer, bytes));
    return pointer;
  }

  private long fileSize() {
    try {
      return file.length();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @BeforeEach
  void connect() throws IOException {
    scope = session.enter();
    Map<Path, File> before = openFiles();
    ok(cudaDeviceSynchronize());
    Map<Path, File> added = openFiles();
    added.keySet().removeAll(before.keySet());
    assertEquals(1, added.size());
    file = new RandomAccessFile(added.values().iterator().next(), "rw");
  }

  @AfterEach
  void close() throws IOException {
    scope.close();
    session.close();
    file.close();
  }

  @ParameterizedTest
  @CsvSource({"auto, false, shm", "shm, false, shm", "grpc, false, grpc", "auto, true, grpc"})
  void transportIsChosenSilently(
      String wanted, boolean elsewhere, String chosen, @TempDir Path folder) {
    Options options =
        server.options().withTransport(wanted).withShmDir(elsewhere ? folder.toString() : null);
    try (Session other = new Session(options)) {
      assertEquals("", other.transport());
      assertEquals(List.of(), logOf(() -> ok(within(other, JCuda::cudaDeviceSynchronize))));
      assertEquals(chosen, other.transport());
    }
  }

  @Test
  void shmThatCannotBeHadSaysWhy(@TempDir Path folder) {
    try (Session other =
        new Session(server.options().withTransport("shm").withShmDir(folder.toString()))) {
      assertFails(cudaErrorNoDevice, folder + ",", within(other, JCuda::cudaDeviceSynchronize));
      assertContains("GPUWIRE_SHM_DIR", Session.lastErrorDetail());
    }
  }

  @Test
  void aCorruptReplyRingEndsOnlyItsSession() throws IOException {
    Faults faults = new Faults();
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    ProcessHandle worker = gate.awaitArrival();
    file.seek(REPLY_RING + 5); // A high byte of the count of written bytes.
    file.write(1);
    assertFails(cudaErrorDevicesUnavailable, "corrupt", cudaStreamSynchronize(faults.stream));
    eventually("the worker to end", () -> !worker.isAlive());
    try (Session other = new Session(server.options())) {
      ok(within(other, JCuda::cudaDeviceSynchronize));
    }
  }

  @Test
  void pinnedMemoryIsTheWorkersOwn() throws IOException {
    Faults faults = new Faults();
    cublasHandle blas = newBlas();
    Pointer device = allocate(4);
    Pointer pinned = pinned(4);
    FloatBuffer value = pinned.getByteBuffer().asFloatBuffer();
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    ok(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyDefault, faults.stream));
    value.put(0, 3); // A mirror would have taken the bytes at the call.
    gate.release();
    ok(cudaStreamSynchronize(faults.stream));
    assertHolds(device, 3);

    long calls = session.statistics().calls();
    ok(cublasSscal(blas, 1, host(2), pinned, 1));
    assertEquals(calls + 1, session.statistics().calls());
    eventually("the result, with no call", () -> value.get(0) == 6);
  }

  @Test
  void pinnedMemoryThatDoesNotFitGetsAMirror() throws IOException {
    String worker = Long.toString(new Faults().worker(server).pid());
    Process limit = new ProcessBuilder("prlimit", "--pid", worker, "--fsize=41943040").start();
    assertEquals(0, limit.onExit().join().exitValue());
    long empty = fileSize();
    Pointer mapped = pinned(8 << 20);
    assertTrue(fileSize() > empty);
    long full = fileSize();
    Pointer mirrored = pinned(8 << 20);
    assertEquals(full, fileSize());

    Pointer device = allocate(4);
    mapped.getByteBuffer().putFloat(0, 3);
    ok(cudaMemcpyAsync(device, mapped, 4, cudaMemcpyDefault, null));
    ok(cudaMemcpyAsync(mirrored, device, 4, cudaMemcpyDefault, null));
    ok(cudaDeviceSynchronize());
    assertEquals(3, mirrored.getByteBuffer().getFloat(0));
    ok(cublasSaxpy(newBlas(), 1, host(2), mirrored, 1, mapped, 1));
    ok(cudaDeviceSynchronize());
    assertEquals(9, mapped.getByteBuffer().getFloat(0));
  }

  @Test
  void blockingCallsOnPinnedMemoryAreCompleteOnReturn() {
    Pointer pinned = pinned(4 << 20);
    Pointer device = allocate(4 << 20);
    ByteBuffer bytes = pinned.getByteBuffer();
    for (byte value = 1; value < 20; value++) {
      ok(cudaMemset(pinned, value, 4 << 20));
      assertEquals(value, bytes.get((4 << 20) - 1));
      ok(cudaMemcpy(device, pinned, 4 << 20, cudaMemcpyDefault));
      bytes.put((4 << 20) - 1, (byte) 0);
      ok(cudaMemcpy(pinned, device, 4 << 20, cudaMemcpyDefault));
      assertEquals(value, bytes.get((4 << 20) - 1));
    }
  }

  @Test
  void closingGivesThePagesBackWithNoCollection() {
    upload(new float[1 << 20]);
    Pointer pinned = pinned(1 << 20);
    ok(cudaFreeHost(pinned));
    session.close();
    eventually("the file to be empty", () -> fileSize() == 0);
    assertEquals(1 << 20, pinned.getByteBuffer().capacity()); // It was still mapped.
    assertFails(cudaErrorDevicesUnavailable, "closed", cudaDeviceSynchronize());
  }

  @Test
  void pinnedMemoryThatWasNotFreedOutlivesItsSession() {
    ByteBuffer kept = pinned(4096).getByteBuffer().put(4095, (byte) 7);
    long needed = fileSize();
    ok(cudaFreeHost(pinned(1 << 20)));
    assertTrue(fileSize() > needed);
    session.close();
    eventually("the file to shrink", () -> fileSize() == needed);
    assertEquals(7, kept.get(4095));
  }
}
