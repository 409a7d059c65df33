package io.gpuwire.internal;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The memory that a session shares with its worker (docs/same-host.md). Thread-safe. An interrupt
 * would close its channel, so no thread of the program ever uses that.
 */
final class SessionFile implements Closeable {
  /** The rings, in their order in the file. */
  enum Lane {
    CALLS(13),
    REPLIES(9),
    UPLOADS(3),
    DOWNLOADS(3);

    private final int bytes;

    Lane(int halfMebibytes) {
      bytes = Ring.HEADER_BYTES + halfMebibytes * HALF_MEBIBYTE;
    }
  }

  /** A pinned allocation. */
  final class Mapping {
    final ByteBuffer buffer;
    private final long end;

    private Mapping(ByteBuffer buffer, long end) {
      this.buffer = buffer;
      this.end = end;
    }

    /** The program has freed it, and may touch it no more. */
    void forget() {
      live.remove(this);
    }
  }

  static final VarHandle LONGS =
      MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  static final VarHandle INTS =
      MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  static final int PROOF_BYTES = 32;

  private static final int HALF_MEBIBYTE = 512 << 10;
  private static final int RINGS_START = 4096;
  private static final int WINDOWS_START = 29 * HALF_MEBIBYTE;
  static final int FIXED_BYTES = WINDOWS_START + 2 * Windows.BYTES;

  /** Only the collector unmaps, and Linux lets a process have about 65,000 mappings. */
  private static final int MAPPINGS_PER_COLLECTION = 8192;

  private static final AtomicInteger mappings = new AtomicInteger();

  private final FileChannel channel;
  private final ByteBuffer memory;
  private final Set<Mapping> live = ConcurrentHashMap.newKeySet();
  private final AtomicInteger users = new AtomicInteger();
  private volatile boolean retired;

  /** Opens the file if it starts with the worker's proof. Not for a thread of the program. */
  SessionFile(Path path, ByteBuffer proof) throws IOException {
    channel = FileChannel.open(path, READ, WRITE, NOFOLLOW_LINKS);
    try {
      ByteBuffer found = ByteBuffer.allocate(PROOF_BYTES);
      if (channel.read(found, 0) != PROOF_BYTES || !found.flip().equals(proof)) {
        throw new IOException("the file there is not the worker's");
      }
      memory = map(0, FIXED_BYTES);
    } catch (IOException e) {
      channel.close();
      throw e;
    }
  }

  void writeProof(byte[] proof) {
    memory.put(PROOF_BYTES, proof);
  }

  ByteBuffer ring(Lane lane) {
    int start = RINGS_START;
    for (Lane earlier : Lane.values()) {
      start += earlier.compareTo(lane) < 0 ? earlier.bytes : 0;
    }
    return memory.slice(start, lane.bytes);
  }

  /** They count from 1. */
  ByteBuffer window(int number) {
    return memory.slice(WINDOWS_START + (number - 1) * Windows.BYTES, Windows.BYTES);
  }

  /** Comes before any use of a ring or a window. If it is true, {@link #leave} must follow. */
  boolean enter() {
    users.incrementAndGet();
    if (retired) {
      leave();
      return false;
    }
    return true;
  }

  void leave() {
    users.decrementAndGet();
  }

  Mapping mapPinned(long offset, int size) throws IOException {
    if (offset < FIXED_BYTES) {
      throw new IOException("the server has put it among the rings");
    }
    if (!enter()) {
      throw new IOException("the session has ended");
    }
    try {
      ByteBuffer buffer = Waiting.aside("gpuwire-mapping", () -> map(offset, size)).join();
      Mapping mapping = new Mapping(buffer, offset + size);
      live.add(mapping);
      return mapping;
    } catch (CompletionException e) {
      throw new IOException(e.getCause().toString(), e);
    } finally {
      leave();
    }
  }

  /**
   * Gives the pages back once the worker is gone, but for those up to the last pinned allocation,
   * which the program may still read. Unmapping has to wait for the collector, but this does not.
   */
  void retire() throws IOException {
    retired = true;
    Waiting.napUntil(() -> users.get() == 0);
    Thread.interrupted();
    try (channel) {
      channel.truncate(live.stream().mapToLong(mapping -> mapping.end).max().orElse(0));
    }
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }

  private ByteBuffer map(long offset, int size) throws IOException {
    // Mapping would grow the file, by pages that nobody has reserved.
    if (offset > channel.size() - size) {
      throw new IOException("the file is too short");
    }
    if (mappings.incrementAndGet() % MAPPINGS_PER_COLLECTION == 0) {
      System.gc();
    }
    return channel.map(FileChannel.MapMode.READ_WRITE, offset, size);
  }
}
