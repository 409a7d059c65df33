package jcuda;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.randomBytes;
import static io.gpuwire.testing.Device.upload;
import static jcuda.runtime.JCuda.cudaFree;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaError.cudaErrorMemoryAllocation;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.testing.SessionFixture;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.List;
import jcuda.jcublas.cublasHandle;
import org.junit.jupiter.api.Test;

/** What JCuda programs rely on in {@link Pointer}. */
class PointerTest extends SessionFixture {
  private static byte[] bytesAt(Pointer pointer, int count) {
    byte[] bytes = new byte[count];
    ok(cudaMemcpy(Pointer.to(bytes), pointer, count, cudaMemcpyDefault));
    return bytes;
  }

  @Test
  void aliasesAnArrayUntilTheCall() {
    float[] values = {1};
    Pointer pointer = Pointer.to(values);
    Pointer device = allocate(4);
    for (int i = 2; i < 5; i++) {
      values[0] = i;
      ok(cudaMemcpy(device, pointer, 4, cudaMemcpyHostToDevice));
      values[0] = -1;
      assertHolds(device, i);
    }
  }

  @Test
  void refusesWhatItCannotPointTo() {
    assertThrows(NullPointerException.class, () -> Pointer.to((float[]) null));
    assertThrows(IllegalArgumentException.class, () -> Pointer.to((Buffer) null));
    assertThrows(IllegalArgumentException.class, () -> Pointer.toBuffer(null));
    assertThrows(
        IllegalArgumentException.class, () -> Pointer.to(ByteBuffer.allocate(8).asFloatBuffer()));
    assertThrows(IllegalArgumentException.class, () -> Pointer.toBuffer(CharBuffer.allocate(1)));
  }

  @Test
  void onlyToBufferHonoursPositionAndArrayOffset() {
    FloatBuffer slice = FloatBuffer.wrap(new float[] {0, 1, 2, 3}).slice(1, 3).position(1);
    assertArrayEquals(bytesAt(host(0, 1, 2, 3), 16), bytesAt(Pointer.to(slice), 16));
    assertArrayEquals(bytesAt(host(2, 3), 8), bytesAt(Pointer.toBuffer(slice), 8));
    ByteBuffer direct = ByteBuffer.allocateDirect(3).put(new byte[] {5, 6, 7}).position(1).limit(2);
    assertArrayEquals(new byte[] {5, 6, 7}, bytesAt(Pointer.to(direct), 3));
    assertArrayEquals(new byte[] {6}, bytesAt(Pointer.toBuffer(direct), 1));
    assertEquals(1, direct.position());
  }

  @Test
  void bytesAreCopiedAsTheyAreWhateverTheOrder() {
    IntBuffer big =
        ByteBuffer.allocateDirect(4).order(ByteOrder.BIG_ENDIAN).asIntBuffer().put(0x01020304);
    assertArrayEquals(new byte[] {1, 2, 3, 4}, bytesAt(Pointer.to(big), 4));
    assertArrayEquals(new byte[] {4, 3, 2, 1}, bytesAt(Pointer.to(new int[] {0x01020304}), 4));
  }

  @Test
  void everyArrayTypeTakesBytesAtAnyOffset() {
    byte[] bytes = randomBytes(26);
    Pointer device = allocate(26);
    ok(cudaMemcpy(device, Pointer.to(bytes), 26, cudaMemcpyDefault));
    byte[] expected = new byte[32];
    System.arraycopy(bytes, 0, expected, 3, 26);
    for (Pointer array :
        List.of(
            Pointer.to(new byte[32]),
            Pointer.to(new char[16]),
            Pointer.to(new short[16]),
            Pointer.to(new int[8]),
            Pointer.to(new float[8]),
            Pointer.to(new long[4]),
            Pointer.to(new double[4]))) {
      ok(cudaMemcpy(array.withByteOffset(3), device, 26, cudaMemcpyDefault));
      assertArrayEquals(expected, bytesAt(array, 32));
      assertArrayEquals(bytes, bytesAt(array.withByteOffset(3), 26));
    }
  }

  @Test
  void offsetsAddUpButDoNotCountForEquality() {
    Pointer base = allocate(16);
    Pointer moved = base.withByteOffset(3).withByteOffset(5);
    assertEquals(0, base.getByteOffset());
    assertEquals(8, moved.getByteOffset());
    assertEquals(base, moved);
    assertEquals(base.hashCode(), moved.hashCode());
    assertNotEquals(base, allocate(16));
    assertNotEquals(base, new Pointer(base.getNativePointer()) {});
    assertEquals(
        "Pointer[nativePointer=0x0,byteOffset=8]", new Pointer().withByteOffset(8).toString());
    assertEquals("cublasHandle[nativePointer=0x0]", new cublasHandle().toString());
  }

  @Test
  void getByteBufferIsANativeSliceThatIgnoresTheOffset() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(8);
    Pointer pointer = Pointer.to(buffer).withByteOffset(4);
    ByteBuffer part = pointer.getByteBuffer(2, 3).put(0, (byte) 9);
    assertEquals(9, buffer.get(2));
    assertEquals(3, part.capacity());
    assertEquals(ByteOrder.nativeOrder(), part.order());
    assertEquals(8, pointer.getByteBuffer().capacity());
    assertNotSame(pointer.getByteBuffer(), pointer.getByteBuffer());
    assertThrows(IllegalArgumentException.class, () -> pointer.getByteBuffer(6, 3));
    assertNull(host(1).getByteBuffer());
    assertNull(new Pointer().getByteBuffer(0, 0));
  }

  @Test
  void mallocOverwritesThePointerAndFreeLeavesItAlone() {
    Pointer pointer = new Pointer().withByteOffset(8);
    ok(cudaMalloc(pointer, 16));
    long address = pointer.getNativePointer();
    assertNotEquals(0, address);
    assertEquals(0, pointer.getByteOffset());
    ok(cudaFree(pointer));
    assertEquals(address, pointer.getNativePointer());
    assertEquals(cudaErrorMemoryAllocation, cudaMalloc(pointer, 1L << 50));
    assertEquals(0, pointer.getNativePointer());
  }

  @Test
  void tableIsEvaluatedAtTheCallAndRewrittenByACopy() {
    Pointer late = new Pointer();
    Pointer values = upload(1, 2, 3);
    Pointer table = Pointer.to(late, values.withByteOffset(8), null);
    ok(cudaMalloc(late, 4));
    Pointer device = allocate(24);
    ok(cudaMemcpy(device, table, 24, cudaMemcpyHostToDevice));
    Pointer[] back = {new Pointer(), null, values.withByteOffset(4)};
    ok(cudaMemcpy(Pointer.to(back), device, 24, cudaMemcpyDeviceToHost));
    assertEquals(late, back[0]);
    assertHolds(back[1], 3);
    assertEquals(new Pointer().toString(), back[2].toString());
    assertFails(
        cudaErrorInvalidValue,
        "element 1",
        cudaMemcpy(device, Pointer.to(late, host(1)), 16, cudaMemcpyDefault));
  }
}
