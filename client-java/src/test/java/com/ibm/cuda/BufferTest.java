package com.ibm.cuda;

import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.Session;
import io.gpuwire.testing.Device;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.IntBuffer;
import java.nio.ReadOnlyBufferException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import jcuda.Pointer;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemoryType;
import jcuda.runtime.cudaPointerAttributes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** CUDA4J's device memory and pinned buffers. */
class BufferTest extends SessionFixture {
  private static final int BYTES = 64;

  private final CudaDevice device = new CudaDevice(0);
  private final byte[] pattern = Device.randomBytes(BYTES);
  private CudaBuffer buffer;

  @BeforeEach
  void allocate() throws CudaException {
    buffer = new CudaBuffer(device, BYTES);
  }

  private byte[] contents() throws CudaException {
    byte[] bytes = new byte[BYTES];
    buffer.copyTo(bytes);
    return bytes;
  }

  /** Calls the overload whose first parameter takes the first argument. */
  private void call(String name, Object... arguments) throws Throwable {
    for (var method : CudaBuffer.class.getMethods()) {
      if (method.getName().equals(name)
          && method.getParameterCount() == arguments.length
          && method.getParameterTypes()[0].isInstance(arguments[0])) {
        try {
          method.invoke(buffer, arguments);
          return;
        } catch (InvocationTargetException e) {
          throw e.getCause();
        }
      }
    }
    throw new NoSuchMethodException(name);
  }

  @Test
  void arraysOfEveryTypeGoBothWays() throws Throwable {
    Map<Class<?>, Integer> sizes =
        Map.of(
            byte.class,
            1,
            char.class,
            2,
            short.class,
            2,
            int.class,
            4,
            float.class,
            4,
            long.class,
            8,
            double.class,
            8);
    for (var type : sizes.entrySet()) {
      int size = type.getValue();
      int count = BYTES / size;
      Object array = Array.newInstance(type.getKey(), count);
      buffer.copyFrom(pattern);
      call("copyTo", array);
      buffer.fillByte((byte) 0, BYTES);
      call("copyFrom", array);
      assertArrayEquals(pattern, contents());

      call("copyFrom", array, 2, 5);
      byte[] expected = pattern.clone();
      System.arraycopy(pattern, 2 * size, expected, 0, 3 * size);
      assertArrayEquals(expected, contents());
      Object part = Array.newInstance(type.getKey(), count);
      call("copyTo", part, 1, 3);
      call("copyFrom", part);
      expected = new byte[BYTES];
      System.arraycopy(pattern, 2 * size, expected, size, 2 * size);
      assertArrayEquals(expected, contents());

      for (String name : List.of("copyFrom", "copyTo")) {
        Object larger = Array.newInstance(type.getKey(), count + 1);
        assertThrows(IndexOutOfBoundsException.class, () -> call(name, larger));
        assertThrows(IndexOutOfBoundsException.class, () -> call(name, array, -1, 1));
        assertThrows(IndexOutOfBoundsException.class, () -> call(name, array, 1, count + 1));
        assertThrows(IllegalArgumentException.class, () -> call(name, array, 2, 1));
        call(name, array, count, count);
      }
    }
  }

  @Test
  void buffersOfEveryKindGoFromTheirPositionToTheirLimit() throws Throwable {
    List<Function<ByteBuffer, Buffer>> views =
        List.of(
            ByteBuffer::slice,
            ByteBuffer::asCharBuffer,
            ByteBuffer::asShortBuffer,
            ByteBuffer::asIntBuffer,
            ByteBuffer::asFloatBuffer,
            ByteBuffer::asLongBuffer,
            ByteBuffer::asDoubleBuffer);
    for (ByteBuffer whole :
        List.of(
            ByteBuffer.allocate(BYTES + 8),
            ByteBuffer.allocateDirect(BYTES + 8),
            Cuda.allocatePinnedHostBuffer(BYTES + 8))) {
      ByteBuffer host = whole.slice(8, BYTES).order(ByteOrder.LITTLE_ENDIAN);
      for (Function<ByteBuffer, Buffer> view : views) {
        Buffer elements = view.apply(host);
        int size = BYTES / elements.capacity();
        host.put(0, new byte[BYTES]);
        buffer.copyFrom(pattern);
        call("copyTo", elements.position(1).limit(4));
        assertEquals(4, elements.position());
        byte[] expected = new byte[BYTES];
        System.arraycopy(pattern, 0, expected, size, 3 * size);
        assertEquals(ByteBuffer.wrap(expected), host);

        buffer.fillByte((byte) 0, BYTES);
        call(
            "copyFrom",
            view.apply(host.asReadOnlyBuffer().order(host.order())).position(1).limit(3));
        assertArrayEquals(Arrays.copyOf(Arrays.copyOf(pattern, 2 * size), BYTES), contents());
        call("copyFrom", elements.position(1));
        assertEquals(4, elements.position());
        assertArrayEquals(Arrays.copyOf(Arrays.copyOf(pattern, 3 * size), BYTES), contents());
      }
      assertThrows(ReadOnlyBufferException.class, () -> buffer.copyTo(host.asReadOnlyBuffer()));
      assertThrows(IndexOutOfBoundsException.class, () -> buffer.copyFrom(whole));
      assertEquals(0, whole.position());
    }
  }

  @Test
  void fillsCountElements() throws CudaException {
    buffer.fillByte((byte) -1, BYTES);
    buffer.fillFloat(1.5f, 4);
    buffer.fillInt(0x01020304, 3);
    buffer.fillShort((short) -2, 4);
    buffer.fillChar('\uabcd', 2);
    int[] words = new int[5];
    buffer.copyTo(words);
    assertArrayEquals(new int[] {0xabcdabcd, 0xfffefffe, 0x01020304, 0x3fc00000, -1}, words);
    assertThrows(IndexOutOfBoundsException.class, () -> buffer.fillInt(0, 17));
    assertThrows(IndexOutOfBoundsException.class, () -> buffer.fillShort((short) 0, -1));
  }

  @Test
  void partsShareTheMemoryAndEndWithIt() throws CudaException {
    buffer.copyFrom(pattern);
    CudaBuffer tail = buffer.atOffset(40);
    CudaBuffer part = tail.slice(4, 12);
    assertEquals(List.of(24L, 8L), List.of(tail.getLength(), part.getLength()));
    assertSame(buffer, buffer.atOffset(0));
    part.copyFrom(buffer, 1, 9);
    System.arraycopy(pattern, 1, pattern, 44, 8);
    assertThrows(IndexOutOfBoundsException.class, () -> part.copyFrom(buffer, 0, 9));
    assertThrows(IndexOutOfBoundsException.class, () -> buffer.copyFrom(part, 0, 9));
    assertThrows(IndexOutOfBoundsException.class, () -> tail.slice(0, 25));
    tail.close();
    assertThrows(IllegalStateException.class, () -> tail.fillByte((byte) 0, 1));
    assertArrayEquals(pattern, contents());
    buffer.close();
    buffer.close();
    assertThrows(IllegalStateException.class, () -> part.copyTo(new byte[1]));
  }

  @Test
  void closingGivesTheMemoryBack() throws CudaException {
    try (TestServer small = new TestServer("127.0.0.1:0", "--session_memory_limit=8MiB");
        Session limited = new Session(small.options())) {
      Session.Scope scope = limited.enter();
      try {
        CudaBuffer first = new CudaBuffer(device, 6 << 20);
        assertEquals(
            CudaError.MemoryAllocation,
            assertThrows(CudaException.class, () -> new CudaBuffer(device, 6 << 20)).code);
        first.close();
        new CudaBuffer(device, 6 << 20).close();
      } finally {
        scope.close();
      }
    }
  }

  @Test
  void aPinnedBufferIsReleasedByTheCollectorAndItsViewsStayValid() throws CudaException {
    ByteBuffer pinned = Cuda.allocatePinnedHostBuffer(BYTES);
    assertEquals(List.of(ByteOrder.LITTLE_ENDIAN, BYTES), List.of(pinned.order(), pinned.limit()));
    IntBuffer view = pinned.asIntBuffer().put(0, 77);
    cudaPointerAttributes attributes = new cudaPointerAttributes();
    try {
      ok(JCuda.cudaPointerGetAttributes(attributes, Pointer.to(view)));
    } finally {
      java.lang.ref.Reference.reachabilityFence(pinned);
    }
    assertEquals(cudaMemoryType.cudaMemoryTypeHost, attributes.type);
    pinned = null;
    eventually(
        "the collector",
        () -> {
          System.gc();
          ok(JCuda.cudaPointerGetAttributes(attributes, Pointer.to(view)));
          return attributes.type == cudaMemoryType.cudaMemoryTypeUnregistered;
        });
    buffer.copyFrom(view);
    assertEquals(77, contents()[0]);
    assertEquals(0, Cuda.allocatePinnedHostBuffer(0).capacity());
    assertThrows(IllegalArgumentException.class, () -> Cuda.allocatePinnedHostBuffer(1L << 31));
  }
}
