package io.gpuwire.internal;

import static io.gpuwire.internal.SessionFile.INTS;
import static io.gpuwire.internal.SessionFile.LONGS;

import io.grpc.HasByteBuffer;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * This process's end of a queue of messages in shared memory (docs/same-host.md). It trusts nothing
 * there. One thread at a time may read or write, and any may look or set how the reader sleeps.
 */
final class Ring {
  static final int HEADER_BYTES = 4096;

  private static final int WRITTEN = 0;
  private static final int READ = 64;
  private static final int READER_SLEEPS = 128;
  private static final int WRITER_SLEEPS = 192;
  private static final int ON_THE_DOORBELL = 2;

  /** A message where it lies. Closing it gives its room back to the writer. */
  final class Incoming extends InputStream implements HasByteBuffer {
    private final long end;
    private long next;

    private Incoming(long start, long size) {
      next = start;
      end = start + size;
    }

    @Override
    public int available() {
      return (int) (end - next);
    }

    @Override
    public int read() {
      return next == end ? -1 : Byte.toUnsignedInt(data.get(index(next++)));
    }

    @Override
    public int read(byte[] bytes, int at, int length) {
      int count = Math.min(length, available());
      move(next, bytes, at, count, /* store= */ false);
      next += count;
      return count == 0 && length != 0 ? -1 : count;
    }

    @Override
    public long skip(long length) {
      long count = Math.max(0, Math.min(length, available()));
      next += count;
      return count;
    }

    @Override
    public boolean byteBufferSupported() {
      return true;
    }

    @Override
    public ByteBuffer getByteBuffer() {
      return run(next, available());
    }

    @Override
    public void close() {
      publish(end, READ, WRITER_SLEEPS);
    }
  }

  private final ByteBuffer header;
  private final ByteBuffer data;
  private final int capacity;
  private final Runnable wakeWorker;
  private final ByteBuffer sizeBytes =
      ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);

  /** How many bytes this end has read or written. */
  private volatile long position;

  /** What the writer has last seen of the reader's count, whose cache line is costly to fetch. */
  private long knownRead;

  Ring(ByteBuffer memory, Runnable wakeWorker) {
    this.header = memory;
    this.capacity = memory.capacity() - HEADER_BYTES;
    this.data = memory.slice(HEADER_BYTES, capacity);
    this.wakeWorker = wakeWorker;
  }

  boolean hasMessage() {
    return (long) LONGS.getVolatile(header, WRITTEN) != position;
  }

  /** Null if there is none. */
  Incoming next() throws IOException {
    long available = (long) LONGS.getVolatile(header, WRITTEN) - position;
    if (available == 0) {
      return null;
    }
    move(position, sizeBytes.array(), 0, Long.BYTES, /* store= */ false);
    long size = sizeBytes.getLong(0);
    if (available < Long.BYTES
        || available > capacity
        || size < 0
        || size > available - Long.BYTES) {
      throw corrupt();
    }
    return new Incoming(position + Long.BYTES, size);
  }

  /** Asks for the doorbell at the next message. False if one is there already. */
  boolean sleep() {
    INTS.setVolatile(header, READER_SLEEPS, ON_THE_DOORBELL);
    return !hasMessage();
  }

  /** Spares the writer the doorbell. */
  void stayAwake() {
    INTS.setRelease(header, READER_SLEEPS, 0);
  }

  /** Writes the bytes and then the chunk's data, if there is a chunk. False if there is no room. */
  boolean tryWrite(byte[] bytes, UploadChunk chunk) throws IOException {
    long size = (long) bytes.length + (chunk == null ? 0 : chunk.size);
    if (!hasRoom(Long.BYTES + size)) {
      return false;
    }
    move(position, sizeBytes.putLong(0, size).array(), 0, Long.BYTES, /* store= */ true);
    move(position + Long.BYTES, bytes, 0, bytes.length, /* store= */ true);
    long end = position + Long.BYTES + bytes.length;
    for (int done = 0; chunk != null && done < chunk.size; ) {
      ByteBuffer run = run(end, chunk.size - done);
      chunk.copyData(done, run);
      done += run.capacity();
      end += run.capacity();
    }
    publish(end, WRITTEN, READER_SLEEPS);
    return true;
  }

  private boolean hasRoom(long bytes) throws IOException {
    if (bytes > capacity) {
      throw new IOException("a message of " + bytes + " bytes fits no ring in shared memory");
    }
    if (position - knownRead > capacity - bytes) {
      long read = (long) LONGS.getVolatile(header, READ);
      if (read < knownRead || read > position) {
        throw corrupt();
      }
      knownRead = read;
    }
    return position - knownRead <= capacity - bytes;
  }

  private void publish(long end, int count, int sleeper) {
    position = end;
    LONGS.setVolatile(header, count, end);
    if ((int) INTS.getVolatile(header, sleeper) != 0
        && (int) INTS.getAndSet(header, sleeper, 0) != 0) {
      wakeWorker.run();
    }
  }

  private int index(long at) {
    return (int) (at % capacity);
  }

  /** As many of the bytes as come before the ring wraps. */
  private ByteBuffer run(long at, int length) {
    return data.slice(index(at), Math.min(length, capacity - index(at)));
  }

  private void move(long from, byte[] bytes, int at, int length, boolean store) {
    for (int done = 0; done < length; ) {
      int index = index(from + done);
      int count = Math.min(length - done, capacity - index);
      if (store) {
        data.put(index, bytes, at + done, count);
      } else {
        data.get(index, bytes, at + done, count);
      }
      done += count;
    }
  }

  private static IOException corrupt() {
    return new IOException("a ring in shared memory is corrupt");
  }
}
