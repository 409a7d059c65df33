package jcuda;

import io.gpuwire.internal.Buffers;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/**
 * A place in device memory, in a Java array or buffer, or in a table of other pointers. It aliases
 * host memory: the call that takes the pointer reads or writes it.
 */
public class Pointer extends NativePointerObject {
  long byteOffset;

  // At most one of these is set. Without either, the pointer is a device address. Pinned and
  // managed memory has a buffer and an address.
  Buffer buffer;
  NativePointerObject[] pointers;

  /** Creates a null pointer. */
  public Pointer() {}

  protected Pointer(long nativePointer) {
    super(nativePointer);
  }

  protected Pointer(Pointer other) {
    this(other, 0);
  }

  /** Points {@code byteOffset} bytes beyond {@code other}. */
  protected Pointer(Pointer other, long byteOffset) {
    super(other);
    this.byteOffset = other.byteOffset + byteOffset;
    this.buffer = other.buffer;
    this.pointers = other.pointers;
  }

  private Pointer(Buffer buffer, NativePointerObject[] pointers) {
    this.buffer = buffer;
    this.pointers = pointers;
  }

  public static Pointer to(byte[] values) {
    return new Pointer(ByteBuffer.wrap(values), null);
  }

  public static Pointer to(char[] values) {
    return new Pointer(CharBuffer.wrap(values), null);
  }

  public static Pointer to(short[] values) {
    return new Pointer(ShortBuffer.wrap(values), null);
  }

  public static Pointer to(int[] values) {
    return new Pointer(IntBuffer.wrap(values), null);
  }

  public static Pointer to(float[] values) {
    return new Pointer(FloatBuffer.wrap(values), null);
  }

  public static Pointer to(long[] values) {
    return new Pointer(LongBuffer.wrap(values), null);
  }

  public static Pointer to(double[] values) {
    return new Pointer(DoubleBuffer.wrap(values), null);
  }

  /**
   * Points to the start of a direct buffer, or of the array behind a buffer. The position and the
   * array offset are ignored.
   *
   * @throws IllegalArgumentException if the buffer is null, or neither direct nor backed by an
   *     array
   */
  public static Pointer to(Buffer buffer) {
    if (buffer == null || !(buffer.isDirect() || buffer.hasArray())) {
      throw new IllegalArgumentException("The buffer must be direct or have an accessible array");
    }
    return new Pointer(Buffers.whole(buffer), null);
  }

  /**
   * Points to a table of the elements' addresses, as they are when a call takes it. A copy into the
   * table rewrites the elements.
   *
   * @throws IllegalArgumentException if the array is null
   */
  public static Pointer to(NativePointerObject... pointers) {
    if (pointers == null) {
      throw new IllegalArgumentException("The array of pointers is null");
    }
    return new Pointer(null, pointers);
  }

  /**
   * Points to the element at the buffer's position.
   *
   * @throws IllegalArgumentException as {@link #to(Buffer)} does, and for a {@link CharBuffer}
   */
  public static Pointer toBuffer(Buffer buffer) {
    if (buffer instanceof CharBuffer) {
      throw new IllegalArgumentException("Pointer.toBuffer does not take a CharBuffer");
    }
    Pointer start = to(buffer);
    long index = (long) buffer.position() + (buffer.isDirect() ? 0 : buffer.arrayOffset());
    return start.withByteOffset(index * Buffers.elementSize(buffer));
  }

  /** Gives a new pointer, {@code byteOffset} bytes beyond this one. */
  public Pointer withByteOffset(long byteOffset) {
    return new Pointer(this, byteOffset);
  }

  /**
   * Gives a new view, in native order, of part of the {@link ByteBuffer} behind this pointer, or
   * null if there is none. The pointer's own offset is ignored.
   *
   * @throws IllegalArgumentException if the part does not lie in the buffer
   */
  public ByteBuffer getByteBuffer(long byteOffset, long byteSize) {
    if (!(buffer instanceof ByteBuffer bytes)) {
      return null;
    }
    if (byteOffset < 0 || byteSize < 0 || byteSize > bytes.capacity() - byteOffset) {
      throw new IllegalArgumentException(
          byteSize + " bytes at " + byteOffset + " leave a buffer of " + bytes.capacity());
    }
    return bytes.slice((int) byteOffset, (int) byteSize).order(ByteOrder.nativeOrder());
  }

  /** Like {@link #getByteBuffer(long, long)}, for the whole buffer. */
  public ByteBuffer getByteBuffer() {
    return buffer == null ? null : getByteBuffer(0, buffer.capacity());
  }

  protected long getByteOffset() {
    return byteOffset;
  }

  @Override
  public String toString() {
    return "Pointer[nativePointer=0x"
        + Long.toHexString(nativePointer)
        + ",byteOffset="
        + byteOffset
        + "]";
  }
}
