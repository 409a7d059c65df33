package io.gpuwire;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasDestroy;
import static jcuda.jcublas.JCublas2.cublasGetMatrix;
import static jcuda.jcublas.JCublas2.cublasSgemm;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_MAPPING_ERROR;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED;
import static jcuda.jcudnn.JCudnn.cudnnSetStream;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemcpyAsync;
import static jcuda.runtime.JCuda.cudaSetDevice;
import static jcuda.runtime.cudaError.cudaErrorInvalidDevice;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.Test;

/** What JCuda programs rely on in pointers and errors, seen from outside JCuda's packages. */
class JCudaProgramsTest extends SessionFixture {
  /** What libraries on top of JCuda do to get at an address. */
  private static final class OpenPointer extends Pointer {
    OpenPointer(long address) {
      super(address);
    }

    OpenPointer(Pointer other) {
      super(other);
    }

    OpenPointer(Pointer other, long byteOffset) {
      super(other, byteOffset);
    }

    long address() {
      return getNativePointer() + getByteOffset();
    }
  }

  /** Fails in each class without having touched a switch. */
  static final class FreshProgram {
    private FreshProgram() {}

    public static void main(String[] arguments) {
      assertEquals(cudaErrorInvalidDevice, cudaSetDevice(99));
      assertEquals(CUBLAS_STATUS_NOT_INITIALIZED, cublasDestroy(new cublasHandle()));
      assertEquals(2000, cudnnSetStream(null, null));
    }
  }

  @Test
  void subclassesOfPointerReadAndMakeAddresses() {
    Pointer values = upload(1, 2, 3);
    assertHolds(new OpenPointer(values.withByteOffset(4), 4), 3);
    assertHolds(new OpenPointer(new OpenPointer(values.withByteOffset(4)).address()), 2, 3);
    OpenPointer own = new OpenPointer(0);
    ok(cudaMalloc(own, 4));
    ok(cudaMemcpy(own, new OpenPointer(host(7, 8), 4), 4, cudaMemcpyDefault));
    assertHolds(new OpenPointer(own.address()), 8);
  }

  @Test
  void pointersAndHandlesAreKeysOfMaps() {
    Pointer first = allocate(16);
    Map<Object, String> names =
        new HashMap<>(Map.of(first, "first", allocate(16), "second", newBlas(), "handle"));
    assertEquals("first", names.get(first.withByteOffset(8)));
    assertNull(names.get(new OpenPointer(first)));
    assertNull(names.get(newBlas()));
    assertNotEquals(new Pointer(), (Object) new cublasHandle());
  }

  @Test
  void nullArrayOfAnyTypeThrows() {
    assertThrows(NullPointerException.class, () -> Pointer.to((byte[]) null));
    assertThrows(NullPointerException.class, () -> Pointer.to((char[]) null));
    assertThrows(NullPointerException.class, () -> Pointer.to((short[]) null));
    assertThrows(NullPointerException.class, () -> Pointer.to((int[]) null));
    assertThrows(NullPointerException.class, () -> Pointer.to((long[]) null));
    assertThrows(NullPointerException.class, () -> Pointer.to((double[]) null));
  }

  @Test
  void bufferWithoutAnAccessibleArrayIsRefused() {
    for (Buffer buffer :
        List.of(IntBuffer.allocate(1).asReadOnlyBuffer(), ByteBuffer.allocate(8).asLongBuffer())) {
      assertThrows(IllegalArgumentException.class, () -> Pointer.to(buffer));
      assertThrows(IllegalArgumentException.class, () -> Pointer.toBuffer(buffer));
    }
  }

  @Test
  void toBufferCountsPositionAndArrayOffsetInElements() {
    IdentityHashMap<Buffer, Integer> elementSizes = new IdentityHashMap<>();
    elementSizes.put(ByteBuffer.allocate(8), 1);
    elementSizes.put(ShortBuffer.allocate(8), 2);
    elementSizes.put(IntBuffer.allocate(8), 4);
    elementSizes.put(FloatBuffer.allocate(8), 4);
    elementSizes.put(LongBuffer.allocate(8), 8);
    elementSizes.put(DoubleBuffer.allocate(8), 8);
    elementSizes.forEach(
        (whole, size) -> {
          Buffer slice = whole.slice(2, 5).position(1);
          ok(cudaMemcpy(Pointer.toBuffer(slice), Pointer.to(new byte[] {9}), 1, cudaMemcpyDefault));
          byte[] expected = new byte[8 * size];
          expected[3 * size] = 9;
          byte[] actual = new byte[8 * size];
          ok(cudaMemcpy(Pointer.to(actual), Pointer.to(slice), actual.length, cudaMemcpyDefault));
          assertArrayEquals(expected, actual, whole.toString());
        });
  }

  @Test
  void everyViewMovesBytesAsTheyAreInEitherOrder() {
    byte[] bytes = {1, 2, 3, 4, 5, 6, 7, 8};
    Pointer device = allocate(16);
    ok(cudaMemcpy(device, Pointer.to(bytes), 8, cudaMemcpyDefault));
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
      ByteBuffer memory = ByteBuffer.allocateDirect(8).order(order);
      for (Buffer view :
          List.of(
              memory,
              memory.asCharBuffer(),
              memory.asShortBuffer(),
              memory.asIntBuffer(),
              memory.asFloatBuffer(),
              memory.asLongBuffer(),
              memory.asDoubleBuffer())) {
        memory.putLong(0, 0);
        ok(cudaMemcpy(Pointer.to(view), device, 8, cudaMemcpyDefault));
        assertEquals(ByteBuffer.wrap(bytes), memory, view.getClass().getName());
        byte[] back = new byte[8];
        ok(cudaMemcpy(device.withByteOffset(8), Pointer.to(view), 8, cudaMemcpyDefault));
        ok(cudaMemcpy(Pointer.to(back), device.withByteOffset(8), 8, cudaMemcpyDefault));
        assertArrayEquals(bytes, back, view.getClass().getName());
      }
    }
  }

  @Test
  void onlyBytesGiveAByteBuffer() {
    byte[] bytes = new byte[2];
    Pointer pointer = Pointer.to(bytes);
    pointer.getByteBuffer().put(1, (byte) 5);
    assertEquals(5, bytes[1]);
    assertNull(Pointer.to(CharBuffer.allocate(1)).getByteBuffer());
    assertNull(Pointer.to(ByteBuffer.allocateDirect(8).asIntBuffer()).getByteBuffer());
    assertNull(Pointer.to(pointer, pointer).getByteBuffer());
    ok(cudaMalloc(pointer, 2));
    assertNull(pointer.getByteBuffer(), "it is a device pointer now");
  }

  @Test
  void exceptionsAreOffInAFreshProgram() throws IOException {
    try (ChildJvm jvm =
        new ChildJvm(Map.of("GPUWIRE_SERVER", server.address()), FreshProgram.class.getName())) {
      jvm.awaitExit(0);
    }
  }

  @Test
  void exceptionsCanBeSwitchedOffAgain() {
    JCuda.setExceptionsEnabled(true);
    ok(cudaSetDevice(0));
    assertThrows(CudaException.class, () -> cudaSetDevice(99));
    JCuda.setExceptionsEnabled(false);
    assertEquals(cudaErrorInvalidDevice, cudaSetDevice(99));
  }

  @Test
  void requiredNullIsNoCudaExceptionWithTheSwitchOn() {
    JCublas2.setExceptionsEnabled(true);
    cublasHandle blas = newBlas();
    Pointer a = upload(1);
    assertEquals(
        "Parameter 'B' is null for cublasSgemm",
        assertThrows(
                NullPointerException.class,
                () -> cublasSgemm(blas, 0, 0, 1, 1, 1, host(1), a, 1, null, 1, host(0), a, 1))
            .getMessage());
  }

  @Test
  void overrunIsRefusedWholeWhateverTheSizeAndEvenIfTheShapeIsKnown() {
    for (int size : new int[] {16, 8 << 20}) {
      Pointer device = allocate(size);
      byte[] enough = new byte[size];
      enough[0] = 1;
      byte[] tooFew = new byte[size - 1];
      ok(cudaMemcpyAsync(device, Pointer.to(enough), size, cudaMemcpyDefault, null));
      assertFails(
          cudaErrorInvalidValue,
          "overrun src",
          cudaMemcpyAsync(device, Pointer.to(tooFew), size, cudaMemcpyDefault, null));
      assertFails(
          cudaErrorInvalidValue,
          "overrun dst",
          cudaMemcpyAsync(Pointer.to(tooFew), device, size, cudaMemcpyDefault, null));
      assertFails(
          CUBLAS_STATUS_MAPPING_ERROR,
          "overrun B",
          cublasGetMatrix(1, 2, 1, device, 1, Pointer.to(tooFew), size - 1));
      assertEquals(0, tooFew[0]);
      ok(cudaMemcpy(Pointer.to(tooFew), device, 1, cudaMemcpyDefault));
      assertEquals(1, tooFew[0]);
    }
  }
}
