package com.ibm.cuda;

import io.gpuwire.internal.Buffers;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ReadOnlyBufferException;
import java.nio.ShortBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BinaryOperator;
import java.util.function.IntFunction;
import jcuda.Pointer;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;

/**
 * Device memory, or a part of some. Copies and fills begin at its start.
 *
 * <p>A copy takes an array's elements from {@code fromIndex} up to {@code toIndex}, or a buffer's
 * from its position up to its limit, to which the position then moves. One that leaves either side
 * throws {@link IndexOutOfBoundsException}, and any use after {@link #close} throws {@link
 * IllegalStateException}.
 */
public final class CudaBuffer implements AutoCloseable {
  private final CudaDevice device;
  private final CUdeviceptr start;
  private final long length;
  private final CudaBuffer whole;
  private final AtomicBoolean open = new AtomicBoolean(true);

  /** Allocates memory on a device. */
  public CudaBuffer(CudaDevice device, long byteCount) throws CudaException {
    this.device = device;
    this.start = new CUdeviceptr();
    this.length = byteCount;
    this.whole = this;
    device.run(() -> JCuda.cudaMalloc(start, byteCount));
  }

  private CudaBuffer(CudaBuffer outer, long offset, long length) {
    this.device = outer.device;
    this.start = outer.address().withByteOffset(offset);
    this.length = length;
    this.whole = outer.whole;
  }

  /** Gives the length in bytes. */
  public long getLength() {
    return length;
  }

  /** Gives the part from a byte on. */
  public CudaBuffer atOffset(long fromOffset) {
    return slice(fromOffset, length);
  }

  /** Gives the part between two bytes, or this very buffer if that is all of it. */
  public CudaBuffer slice(long fromOffset, long toOffset) {
    checkRange(fromOffset, toOffset, length);
    return toOffset - fromOffset == length
        ? this
        : new CudaBuffer(this, fromOffset, toOffset - fromOffset);
  }

  /** Frees the memory, which closes its parts too. Closing a part frees nothing. */
  @Override
  @SuppressWarnings("ReferenceEquality")
  public void close() throws CudaException {
    if (open.getAndSet(false) && whole == this) {
      device.run(() -> JCuda.cudaFree(start));
    }
  }

  /** Copies the bytes between two offsets of another buffer, on any device. */
  public void copyFrom(CudaBuffer source, long fromOffset, long toOffset) throws CudaException {
    Pointer from = source.slice(fromOffset, toOffset).address();
    long bytes = toOffset - fromOffset;
    Pointer to = holding(bytes, 1);
    device.run(
        () ->
            device.equals(source.device)
                ? JCuda.cudaMemcpy(to, from, bytes, cudaMemcpyKind.cudaMemcpyDeviceToDevice)
                : JCuda.cudaMemcpyPeer(
                    to, device.getDeviceId(), from, source.device.getDeviceId(), bytes));
  }

  public void copyFrom(byte[] array) throws CudaException {
    copyFrom(ByteBuffer.wrap(array));
  }

  public void copyFrom(byte[] array, int fromIndex, int toIndex) throws CudaException {
    copyFrom(part(ByteBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyFrom(ByteBuffer source) throws CudaException {
    upload(source, ByteBuffer::allocate, ByteBuffer::put);
  }

  public void copyFrom(char[] array) throws CudaException {
    copyFrom(CharBuffer.wrap(array));
  }

  public void copyFrom(char[] array, int fromIndex, int toIndex) throws CudaException {
    copyFrom(part(CharBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyFrom(CharBuffer source) throws CudaException {
    upload(source, CharBuffer::allocate, CharBuffer::put);
  }

  public void copyFrom(double[] array) throws CudaException {
    copyFrom(DoubleBuffer.wrap(array));
  }

  public void copyFrom(double[] array, int fromIndex, int toIndex) throws CudaException {
    copyFrom(part(DoubleBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyFrom(DoubleBuffer source) throws CudaException {
    upload(source, DoubleBuffer::allocate, DoubleBuffer::put);
  }

  public void copyFrom(float[] array) throws CudaException {
    copyFrom(FloatBuffer.wrap(array));
  }

  public void copyFrom(float[] array, int fromIndex, int toIndex) throws CudaException {
    copyFrom(part(FloatBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyFrom(FloatBuffer source) throws CudaException {
    upload(source, FloatBuffer::allocate, FloatBuffer::put);
  }

  public void copyFrom(int[] array) throws CudaException {
    copyFrom(IntBuffer.wrap(array));
  }

  public void copyFrom(int[] array, int fromIndex, int toIndex) throws CudaException {
    copyFrom(part(IntBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyFrom(IntBuffer source) throws CudaException {
    upload(source, IntBuffer::allocate, IntBuffer::put);
  }

  public void copyFrom(long[] array) throws CudaException {
    copyFrom(LongBuffer.wrap(array));
  }

  public void copyFrom(long[] array, int fromIndex, int toIndex) throws CudaException {
    copyFrom(part(LongBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyFrom(LongBuffer source) throws CudaException {
    upload(source, LongBuffer::allocate, LongBuffer::put);
  }

  public void copyFrom(short[] array) throws CudaException {
    copyFrom(ShortBuffer.wrap(array));
  }

  public void copyFrom(short[] array, int fromIndex, int toIndex) throws CudaException {
    copyFrom(part(ShortBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyFrom(ShortBuffer source) throws CudaException {
    upload(source, ShortBuffer::allocate, ShortBuffer::put);
  }

  public void copyTo(byte[] array) throws CudaException {
    copyTo(ByteBuffer.wrap(array));
  }

  public void copyTo(byte[] array, int fromIndex, int toIndex) throws CudaException {
    copyTo(part(ByteBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyTo(ByteBuffer target) throws CudaException {
    download(target, ByteBuffer::allocate, ByteBuffer::put);
  }

  public void copyTo(char[] array) throws CudaException {
    copyTo(CharBuffer.wrap(array));
  }

  public void copyTo(char[] array, int fromIndex, int toIndex) throws CudaException {
    copyTo(part(CharBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyTo(CharBuffer target) throws CudaException {
    download(target, CharBuffer::allocate, CharBuffer::put);
  }

  public void copyTo(double[] array) throws CudaException {
    copyTo(DoubleBuffer.wrap(array));
  }

  public void copyTo(double[] array, int fromIndex, int toIndex) throws CudaException {
    copyTo(part(DoubleBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyTo(DoubleBuffer target) throws CudaException {
    download(target, DoubleBuffer::allocate, DoubleBuffer::put);
  }

  public void copyTo(float[] array) throws CudaException {
    copyTo(FloatBuffer.wrap(array));
  }

  public void copyTo(float[] array, int fromIndex, int toIndex) throws CudaException {
    copyTo(part(FloatBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyTo(FloatBuffer target) throws CudaException {
    download(target, FloatBuffer::allocate, FloatBuffer::put);
  }

  public void copyTo(int[] array) throws CudaException {
    copyTo(IntBuffer.wrap(array));
  }

  public void copyTo(int[] array, int fromIndex, int toIndex) throws CudaException {
    copyTo(part(IntBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyTo(IntBuffer target) throws CudaException {
    download(target, IntBuffer::allocate, IntBuffer::put);
  }

  public void copyTo(long[] array) throws CudaException {
    copyTo(LongBuffer.wrap(array));
  }

  public void copyTo(long[] array, int fromIndex, int toIndex) throws CudaException {
    copyTo(part(LongBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyTo(LongBuffer target) throws CudaException {
    download(target, LongBuffer::allocate, LongBuffer::put);
  }

  public void copyTo(short[] array) throws CudaException {
    copyTo(ShortBuffer.wrap(array));
  }

  public void copyTo(short[] array, int fromIndex, int toIndex) throws CudaException {
    copyTo(part(ShortBuffer.wrap(array), fromIndex, toIndex));
  }

  public void copyTo(ShortBuffer target) throws CudaException {
    download(target, ShortBuffer::allocate, ShortBuffer::put);
  }

  public void fillByte(byte value, long count) throws CudaException {
    CUdeviceptr to = holding(count, Byte.BYTES);
    device.run(() -> JCudaDriver.cuMemsetD8(to, value, count));
  }

  public void fillChar(char value, long count) throws CudaException {
    fillShort((short) value, count);
  }

  public void fillShort(short value, long count) throws CudaException {
    CUdeviceptr to = holding(count, Short.BYTES);
    device.run(() -> JCudaDriver.cuMemsetD16(to, value, count));
  }

  public void fillFloat(float value, long count) throws CudaException {
    fillInt(Float.floatToRawIntBits(value), count);
  }

  public void fillInt(int value, long count) throws CudaException {
    CUdeviceptr to = holding(count, Integer.BYTES);
    device.run(() -> JCudaDriver.cuMemsetD32(to, value, count));
  }

  CUdeviceptr address() {
    return Calls.ifOpen(whole.open, Calls.ifOpen(open, start));
  }

  private CUdeviceptr holding(long count, int elementSize) {
    if (count < 0 || count > length / elementSize) {
      throw new IndexOutOfBoundsException(
          count + " elements of " + elementSize + " bytes do not fit into " + length);
    }
    return address();
  }

  private static void checkRange(long from, long to, long length) {
    if (from > to) {
      throw new IllegalArgumentException("The range from " + from + " to " + to + " is reversed");
    }
    Objects.checkFromToIndex(from, to, length);
  }

  private static <B extends Buffer> B part(B buffer, int from, int to) {
    checkRange(from, to, buffer.capacity());
    buffer.position(from).limit(to);
    return buffer;
  }

  /** A buffer that hides its array goes through one that does not. */
  private <B extends Buffer> void upload(B source, IntFunction<B> allocate, BinaryOperator<B> put)
      throws CudaException {
    Pointer to = holding(source.remaining(), Buffers.elementSize(source));
    boolean plain = source.isDirect() || source.hasArray();
    Buffer host = plain ? source : put.apply(allocate.apply(source.remaining()), source).flip();
    copy(to, at(host), host, cudaMemcpyKind.cudaMemcpyHostToDevice);
    source.position(source.limit());
  }

  private <B extends Buffer> void download(B target, IntFunction<B> allocate, BinaryOperator<B> put)
      throws CudaException {
    Pointer from = holding(target.remaining(), Buffers.elementSize(target));
    if (target.isReadOnly()) {
      throw new ReadOnlyBufferException();
    }
    boolean plain = target.isDirect() || target.hasArray();
    B host = plain ? target : allocate.apply(target.remaining());
    copy(at(host), from, host, cudaMemcpyKind.cudaMemcpyDeviceToHost);
    (plain ? target : put.apply(target, host)).position(target.limit());
  }

  private static Pointer at(Buffer buffer) {
    long index = (long) buffer.position() + (buffer.isDirect() ? 0 : buffer.arrayOffset());
    return Pointer.to(buffer).withByteOffset(index * Buffers.elementSize(buffer));
  }

  private void copy(Pointer to, Pointer from, Buffer host, int kind) throws CudaException {
    long bytes = (long) host.remaining() * Buffers.elementSize(host);
    device.run(() -> JCuda.cudaMemcpy(to, from, bytes, kind));
  }
}
