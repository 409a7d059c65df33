package io.gpuwire.internal;

import java.nio.Buffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** Java memory that has a counterpart in the worker. */
final class HostRegion {
  enum Kind {
    PINNED,
    REGISTERED,
    MANAGED
  }

  /** A place in a region. */
  record Place(HostRegion region, long offset) {
    long deviceAddress() {
      return region.mirror + offset;
    }

    long room() {
      return region.size - offset;
    }
  }

  final Kind kind;
  final Pointer start;
  final HostMemory memory;
  final int size;
  final long mirror;
  final int flags;

  /** Null, or the part of the session's file that is both the memory and its mirror. */
  private final SessionFile.Mapping mapping;

  /** Zero if the JVM does not tell. */
  final long hostAddress;

  /** Held while it becomes shared, and while a copy acts on whether it is. */
  final ReentrantLock sharing = new ReentrantLock();

  /** Null until it is shared. */
  volatile Shadow shadow;

  /** The copies that wait for their stream. */
  final AtomicInteger uploads = new AtomicInteger();

  final AtomicInteger downloads = new AtomicInteger();

  /** The operands, as offset and extent, that were compared since the last synchronisation. */
  final Set<List<Long>> compared = new HashSet<>();

  HostRegion(
      Kind kind, Pointer start, int size, long mirror, SessionFile.Mapping mapping, int flags)
      throws Refusal {
    this.kind = kind;
    this.start = start.withByteOffset(0);
    this.memory = HostMemory.forReading(start, "ptr", size);
    this.size = size;
    this.mirror = mirror;
    this.flags = flags;
    this.mapping = mapping;
    this.hostAddress = hostAddressOf(start);
  }

  /** Zero unless it points into a direct buffer whose address is known. */
  static long hostAddressOf(Pointer pointer) {
    Buffer buffer = PointerAccess.buffer(pointer);
    long base = buffer == null || !buffer.isDirect() ? 0 : DirectAddress.of(buffer);
    return base == 0 ? 0 : base + PointerAccess.offset(pointer);
  }

  /** Whether a pointer with an address in the mirror is not one left from an earlier allocation. */
  @SuppressWarnings("ReferenceEquality") // Buffers are equal if their contents are.
  boolean owns(Pointer pointer) {
    return PointerAccess.buffer(pointer) == PointerAccess.buffer(start);
  }

  boolean isMapped() {
    return mapping != null;
  }

  /** It has been freed. */
  void forget() {
    if (mapping != null) {
      mapping.forget();
    }
  }

  boolean isShared() {
    return shadow != null;
  }
}
