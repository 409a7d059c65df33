package jcuda.runtime;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.download;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newStream;
import static jcuda.jcublas.JCublas2.cublasSasum;
import static jcuda.jcublas.JCublas2.cublasSaxpy;
import static jcuda.jcublas.JCublas2.cublasSetPointerMode;
import static jcuda.jcublas.JCublas2.cublasSgemmBatched;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.runtime.JCuda.cudaCpuDeviceId;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaFreeHost;
import static jcuda.runtime.JCuda.cudaHostAlloc;
import static jcuda.runtime.JCuda.cudaHostAllocMapped;
import static jcuda.runtime.JCuda.cudaHostGetDevicePointer;
import static jcuda.runtime.JCuda.cudaHostRegister;
import static jcuda.runtime.JCuda.cudaHostUnregister;
import static jcuda.runtime.JCuda.cudaLaunchHostFunc;
import static jcuda.runtime.JCuda.cudaMallocHost;
import static jcuda.runtime.JCuda.cudaMallocManaged;
import static jcuda.runtime.JCuda.cudaMemAdvise;
import static jcuda.runtime.JCuda.cudaMemAttachGlobal;
import static jcuda.runtime.JCuda.cudaMemAttachHost;
import static jcuda.runtime.JCuda.cudaMemPrefetchAsync;
import static jcuda.runtime.JCuda.cudaMemRangeGetAttribute;
import static jcuda.runtime.JCuda.cudaMemRangeGetAttributes;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaMemsetAsync;
import static jcuda.runtime.JCuda.cudaPointerGetAttributes;
import static jcuda.runtime.JCuda.cudaStreamAttachMemAsync;
import static jcuda.runtime.JCuda.cudaStreamQuery;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaError.cudaErrorHostMemoryAlreadyRegistered;
import static jcuda.runtime.cudaError.cudaErrorHostMemoryNotRegistered;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaError.cudaErrorMemoryAllocation;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasPointerMode;
import org.junit.jupiter.api.Test;

/** Pinned, registered, mapped and managed memory. */
class HostMemoryTest extends SessionFixture {
  private static final int COUNT = 200_003;
  private static final int BYTES = 4 * COUNT;

  private static Pointer pinned(long bytes) {
    Pointer pointer = new Pointer();
    ok(cudaHostAlloc(pointer, bytes, cudaHostAllocMapped));
    return pointer;
  }

  private static Pointer managed(long bytes, int flags) {
    Pointer pointer = new Pointer();
    ok(cudaMallocManaged(pointer, bytes, flags));
    return pointer;
  }

  private static FloatBuffer floats(Pointer pointer) {
    return pointer.getByteBuffer().asFloatBuffer();
  }

  private static void fill(FloatBuffer buffer, float factor) {
    for (int i = 0; i < COUNT; i++) {
      buffer.put(i, factor * (i % 1000));
    }
  }

  private static void assertFilled(FloatBuffer buffer, float factor) {
    FloatBuffer expected = FloatBuffer.allocate(COUNT);
    fill(expected, factor);
    assertEquals(-1, expected.mismatch(buffer.slice(0, COUNT)));
  }

  @Test
  void aPinnedPointerHasABufferAndAnIdentity() {
    Pointer first = pinned(100);
    Pointer second = new Pointer();
    ok(cudaMallocHost(second, 100));
    assertTrue(first.getByteBuffer().isDirect());
    assertEquals(100, second.getByteBuffer().capacity());
    assertNotEquals(first, second);
    ok(cudaFreeHost(first));
    assertFails(cudaErrorInvalidValue, "not live", cudaFreeHost(first));
    pinned(100);
    assertFails(cudaErrorInvalidValue, "not live", cudaFreeHost(first));
    ok(cudaFreeHost(new Pointer()));
  }

  @Test
  void moreThanABufferHoldsFailsBeforeTheServerHearsOfIt() {
    Pointer pointer = allocate(4);
    long calls = session.statistics().calls();
    assertFails(cudaErrorMemoryAllocation, "2 GiB", cudaMallocHost(pointer, 3L << 30));
    assertEquals(new Pointer(), pointer);
    assertEquals(calls, session.statistics().calls());
  }

  @Test
  void copiesUseAnyViewOfPinnedMemoryWhenTheStreamGetsThere() throws IOException {
    Faults faults = new Faults();
    Pointer pinned = pinned(BYTES);
    Pointer view = Pointer.to(floats(pinned));
    Pointer device = allocate(BYTES);
    fill(floats(pinned), 1);
    ok(cudaMemcpy(device, pinned, BYTES, cudaMemcpyHostToDevice));
    fill(floats(pinned), 7);
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    ok(cudaMemcpyAsync(view, device, BYTES, cudaMemcpyDeviceToHost, faults.stream));
    ok(cudaMemsetAsync(device, 0, BYTES, faults.stream));
    ok(cudaMemcpyAsync(device, pinned, BYTES, cudaMemcpyHostToDevice, faults.stream));
    assertFilled(floats(pinned), 7);
    gate.release();
    eventually("the stream", () -> cudaStreamQuery(faults.stream) == 0);
    assertFilled(floats(pinned), 1);
    assertFilled(FloatBuffer.wrap(download(device, COUNT)), 1);
  }

  @Test
  void aSteadyLoopWaitsOnlyToSynchronise() {
    cudaStream_t stream = newStream();
    Pointer pinned = pinned(8);
    Pointer device = allocate(4);
    FloatBuffer values = floats(pinned);
    Runnable step =
        () -> {
          ok(cudaMemcpyAsync(device, pinned, 4, cudaMemcpyDefault, stream));
          ok(cudaMemcpyAsync(pinned.withByteOffset(4), device, 4, cudaMemcpyDefault, stream));
          ok(cudaLaunchHostFunc(stream, unused -> values.put(0, values.get(1) + 1), null));
          ok(cudaStreamSynchronize(stream));
        };
    step.run();
    assertEquals(50, waitsDuring(() -> IntStream.range(0, 50).forEach(i -> step.run())));
    assertEquals(51, values.get(0));
  }

  @Test
  void theDeviceWorksOnPinnedRegisteredAndManagedMemoryInPlace() {
    FloatBuffer own =
        ByteBuffer.allocateDirect(BYTES + 8)
            .order(ByteOrder.nativeOrder())
            .asFloatBuffer()
            .slice(2, COUNT);
    ok(cudaHostRegister(Pointer.to(own), BYTES, 0));
    Pointer pinned = pinned(BYTES);
    Pointer managed = managed(BYTES, cudaMemAttachHost);
    Pointer mapped = new Pointer();
    ok(cudaHostGetDevicePointer(mapped, pinned, 0));
    ok(cudaStreamAttachMemAsync(null, managed, 0, cudaMemAttachGlobal));
    List<Pointer> operands = List.of(mapped, pinned, managed, Pointer.to(own));
    List<FloatBuffer> buffers = List.of(floats(pinned), floats(pinned), floats(managed), own);
    cublasHandle blas = newBlas();
    Pointer device = allocate(BYTES);
    for (int i = 0; i < operands.size(); i++) {
      FloatBuffer buffer = buffers.get(i);
      fill(buffer, i + 1);
      ok(cublasSscal(blas, COUNT, host(2), operands.get(i), 1));
      ok(cudaMemcpy(device, Pointer.to(buffer), BYTES, cudaMemcpyHostToDevice));
      ok(cudaLaunchHostFunc(null, unused -> fill(buffer, buffer.get(1) + 1), null));
      ok(cublasSaxpy(blas, COUNT, host(1), device, 1, operands.get(i), 1));
      ok(cudaDeviceSynchronize());
      assertFilled(buffer, 4 * (i + 1) + 1);
    }
    ok(cublasSscal(blas, COUNT, host(2), Pointer.to(own), 1));
    ok(cudaHostUnregister(Pointer.to(own)));
    assertFilled(own, 34);
    ok(cudaFree(managed));
    assertEquals(cudaErrorInvalidValue, cudaFree(managed));
  }

  @Test
  void tablesAndResultsOnTheDeviceMayBeManaged() {
    Pointer managed = managed(16, cudaMemAttachHost);
    floats(managed).put(new float[] {3, 4, 5, 0});
    Pointer table = allocate(8);
    ok(cudaMemcpy(table, Pointer.to(managed), 8, cudaMemcpyHostToDevice));
    cublasHandle blas = newBlas();
    Pointer product = pinned(4);
    Pointer products = allocate(8);
    ok(cudaMemcpy(products, Pointer.to(product), 8, cudaMemcpyHostToDevice));
    ok(
        cublasSgemmBatched(
            blas, 0, 0, 1, 1, 2, host(1), table, 1, table, 2, host(0), products, 1, 1));
    ok(cudaDeviceSynchronize());
    assertEquals(25, floats(product).get(0));
    ok(cublasSetPointerMode(blas, cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE));
    ok(cublasSasum(blas, 3, managed, 1, managed.withByteOffset(12)));
    float[] copy = new float[4];
    ok(cudaMemcpy(Pointer.to(copy), managed, 16, cudaMemcpyHostToHost));
    assertArrayEquals(new float[] {3, 4, 5, 12}, copy);
  }

  @Test
  void globalManagedMemoryHasNoBufferAndTakesAdvice() {
    Pointer managed = managed(8192, cudaMemAttachGlobal);
    assertNull(managed.getByteBuffer());
    ok(cudaMemcpy(managed, host(1, 2), 8, cudaMemcpyHostToDevice));
    ok(
        cudaMemAdvise(
            managed, 8192, cudaMemoryAdvise.cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
    ok(cudaMemPrefetchAsync(managed, 8192, 0, null));
    assertHolds(managed, 1, 2);
    int[] found = {7, 7, 7};
    int[] attributes = {
      cudaMemRangeAttribute.cudaMemRangeAttributePreferredLocation,
      cudaMemRangeAttribute.cudaMemRangeAttributeLastPrefetchLocation
    };
    Pointer[] data = {Pointer.to(found), Pointer.to(found).withByteOffset(4)};
    ok(cudaMemRangeGetAttributes(data, new long[] {4, 4}, attributes, 2, managed, 8192));
    assertArrayEquals(new int[] {-1, 0, 7}, found);
    assertFails(
        cudaErrorInvalidValue, "overrun", cudaMemRangeGetAttribute(data[1], 12, 3, managed, 8192));
  }

  @Test
  void onlyADirectBufferIsRegisteredAndOnlyOnce() {
    Pointer direct = Pointer.to(ByteBuffer.allocateDirect(100));
    assertFails(cudaErrorInvalidValue, "direct buffer", cudaHostRegister(host(1), 4, 0));
    assertFails(cudaErrorInvalidValue, "overrun", cudaHostRegister(direct, 101, 0));
    assertEquals(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(direct));
    ok(cudaHostRegister(direct.withByteOffset(10), 50, 0));
    assertEquals(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(direct, 11, 0));
    assertFails(
        cudaErrorInvalidValue,
        "pinned",
        cudaMemcpy(allocate(100), direct.withByteOffset(10), 51, cudaMemcpyDefault));
    ok(cudaHostUnregister(direct.withByteOffset(10)));
  }

  @Test
  void attributesTellTheKindsApart() {
    Pointer[] pointers = {host(1, 2), pinned(8), allocate(8), managed(8, cudaMemAttachHost)};
    for (int type = 0; type < pointers.length; type++) {
      cudaPointerAttributes found = new cudaPointerAttributes();
      ok(cudaPointerGetAttributes(found, pointers[type].withByteOffset(4)));
      assertEquals(type, found.type);
      assertEquals(type == 0 ? -2 : 0, found.device);
      if (type != 0) {
        ok(cudaMemcpy(found.devicePointer, host(9), 4, cudaMemcpyHostToDevice));
        assertEquals(9, download(pointers[type], 2)[1]);
      }
      assertEquals(type % 2 == 1, found.hostPointer.getByteBuffer() != null);
    }
  }
}
