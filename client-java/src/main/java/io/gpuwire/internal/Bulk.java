package io.gpuwire.internal;

import java.nio.ByteBuffer;
import jcuda.Pointer;

/** The host side of one copy, addressed as it travels: with its rows packed. */
final class Bulk {
  final long size;

  /** From its first byte to its last. */
  final long span;

  final boolean isDownload;
  private final HostMemory memory;
  private final long width;
  private final Rows rows;

  /** The rows must be ones that can be copied. */
  Bulk(Pointer pointer, String name, Rows rows, boolean isDownload) throws Refusal {
    this.size = rows.packedBytes();
    this.span = rows.span();
    this.isDownload = isDownload;
    this.memory =
        isDownload
            ? HostMemory.forWriting(pointer, name, rows.span())
            : HostMemory.forReading(pointer, name, rows.span());
    // Rows without gaps move as one.
    this.width = rows.span() == size ? size : rows.width();
    this.rows = rows;
  }

  /** Stores part of {@code bytes} at a packed offset for a download, and fills it for an upload. */
  void move(long offset, byte[] bytes, int at, int length) {
    move(offset, ByteBuffer.wrap(bytes), at, length);
  }

  /** The same for all of {@code bytes}. Several threads may move a range each. */
  void move(long offset, ByteBuffer bytes) {
    move(offset, bytes, 0, bytes.capacity());
  }

  private void move(long offset, ByteBuffer bytes, int at, int length) {
    for (int done = 0; done < length; ) {
      long row = (offset + done) / width;
      long column = (offset + done) % width;
      int count = (int) Math.min(length - done, width - column);
      memory.move(rows.start(row) + column, bytes, at + done, count, isDownload);
      done += count;
    }
  }

  /** A view of a packed range, or null unless that is one run in a byte[]. */
  ByteBuffer asByteArray(long offset, int length) {
    return span == size ? memory.asByteArray(offset, length) : null;
  }
}
