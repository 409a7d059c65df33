package io.gpuwire.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;

/** What NIO's seven kinds of buffer can all do, but have no common method for. */
public final class Buffers {
  private Buffers() {}

  public static int elementSize(Buffer buffer) {
    if (buffer instanceof FloatBuffer || buffer instanceof IntBuffer) {
      return 4;
    }
    if (buffer instanceof DoubleBuffer || buffer instanceof LongBuffer) {
      return 8;
    }
    return buffer instanceof ByteBuffer ? 1 : 2;
  }

  /** A new buffer over all of a direct buffer, or all of the array behind another. */
  public static Buffer whole(Buffer buffer) {
    if (buffer.isDirect()) {
      return buffer.duplicate().clear();
    }
    if (buffer instanceof FloatBuffer b) {
      return FloatBuffer.wrap(b.array());
    }
    if (buffer instanceof DoubleBuffer b) {
      return DoubleBuffer.wrap(b.array());
    }
    if (buffer instanceof IntBuffer b) {
      return IntBuffer.wrap(b.array());
    }
    if (buffer instanceof LongBuffer b) {
      return LongBuffer.wrap(b.array());
    }
    if (buffer instanceof ShortBuffer b) {
      return ShortBuffer.wrap(b.array());
    }
    if (buffer instanceof CharBuffer b) {
      return CharBuffer.wrap(b.array());
    }
    return ByteBuffer.wrap((byte[]) buffer.array());
  }

  /**
   * Copies raw bytes, as many as remain in {@code bytes}, into the elements from {@code index} on
   * if {@code store}, else out of them. Gives the buffer written to. No position moves.
   */
  static Buffer move(Buffer buffer, int index, ByteBuffer bytes, boolean store) {
    // A view in the buffer's own order swaps nothing.
    if (buffer instanceof FloatBuffer b) {
      FloatBuffer view = bytes.order(b.order()).asFloatBuffer();
      return store ? b.put(index, view, 0, view.limit()) : view.put(0, b, index, view.limit());
    }
    if (buffer instanceof DoubleBuffer b) {
      DoubleBuffer view = bytes.order(b.order()).asDoubleBuffer();
      return store ? b.put(index, view, 0, view.limit()) : view.put(0, b, index, view.limit());
    }
    if (buffer instanceof IntBuffer b) {
      IntBuffer view = bytes.order(b.order()).asIntBuffer();
      return store ? b.put(index, view, 0, view.limit()) : view.put(0, b, index, view.limit());
    }
    if (buffer instanceof LongBuffer b) {
      LongBuffer view = bytes.order(b.order()).asLongBuffer();
      return store ? b.put(index, view, 0, view.limit()) : view.put(0, b, index, view.limit());
    }
    if (buffer instanceof ShortBuffer b) {
      ShortBuffer view = bytes.order(b.order()).asShortBuffer();
      return store ? b.put(index, view, 0, view.limit()) : view.put(0, b, index, view.limit());
    }
    if (buffer instanceof CharBuffer b) {
      CharBuffer view = bytes.order(b.order()).asCharBuffer();
      return store ? b.put(index, view, 0, view.limit()) : view.put(0, b, index, view.limit());
    }
    ByteBuffer b = (ByteBuffer) buffer;
    return store
        ? b.put(index, bytes, bytes.position(), bytes.remaining())
        : bytes.put(bytes.position(), b, index, bytes.remaining());
  }
}
