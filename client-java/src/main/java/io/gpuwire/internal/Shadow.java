package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;

/**
 * The bytes that both sides know some memory to hold, at first zeros. A difference is the exclusive
 * or of new and known bytes (docs/host-memory.md). Thread-safe, while others write the memory too.
 */
final class Shadow {
  interface Sink {
    void accept(long offset, ByteString difference);
  }

  static final int MAX_PATCH_BYTES = 256 << 10;
  private static final int STEP = 1024;

  private final HostMemory memory;
  private final ByteBuffer known;
  private final byte[] block; // Guarded by this.

  /** Throws {@link OutOfMemoryError} if there is no room. */
  Shadow(HostMemory memory, int size) {
    this.memory = memory;
    this.known = ByteBuffer.allocateDirect(size);
    this.block = new byte[Math.min(size, MAX_PATCH_BYTES)];
  }

  /** Hands over what has changed in a range, and takes it as known. No lock is held in the sink. */
  void takeDifferences(long offset, long size, Sink sink) {
    for (long start = offset; start < offset + size; start += block.length) {
      take((int) start, (int) Math.min(block.length, offset + size - start)).forEach(sink::accept);
    }
  }

  synchronized void apply(int offset, ByteString difference) {
    byte[] bytes = difference.toByteArray();
    for (int i = 0; i < bytes.length; i++) {
      if (bytes[i] != 0) {
        byte value = (byte) (known.get(offset + i) ^ bytes[i]);
        known.put(offset + i, value);
        memory.put((long) offset + i, value);
      }
    }
  }

  /** Each run of steps that differ, by its offset. */
  private synchronized Map<Integer, ByteString> take(int start, int length) {
    Map<Integer, ByteString> runs = new TreeMap<>();
    memory.move(start, block, 0, length, /* store= */ false);
    for (int at = 0; at < length; at += STEP) {
      int first = at;
      while (at < length && differs(start, at, Math.min(STEP, length - at))) {
        at += Math.min(STEP, length - at);
      }
      for (int i = first; i < at; i++) {
        byte value = block[i];
        block[i] ^= known.get(start + i);
        known.put(start + i, value);
      }
      if (at > first) {
        runs.put(start + first, ByteString.copyFrom(block, first, at - first));
      }
    }
    return runs;
  }

  private boolean differs(int start, int at, int length) {
    return !known.slice(start + at, length).equals(ByteBuffer.wrap(block, at, length));
  }
}
