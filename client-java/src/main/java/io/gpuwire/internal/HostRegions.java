package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import io.gpuwire.internal.HostRegion.Place;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** A session's pinned, registered and managed memory (docs/host-memory.md). Thread-safe. */
final class HostRegions {
  /** The extent is negative if it is not known. */
  record Operand(Place place, long extent) {}

  private static final int MOST_COMPARED = 4096;

  private final TreeMap<Long, HostRegion> byMirror = new TreeMap<>();
  private final TreeMap<Long, HostRegion> byHost = new TreeMap<>();
  private volatile boolean empty = true;
  private volatile boolean anyMapped;
  private volatile List<HostRegion> shared = List.of();
  private final AtomicBoolean synchronised = new AtomicBoolean(true);

  /** Guards the count of differences, and each region's {@code compared}. */
  private final ReentrantLock sending = new ReentrantLock();

  private long differences;

  boolean isEmpty() {
    return empty;
  }

  boolean hasShared() {
    return !shared.isEmpty();
  }

  /** Whether queued work may read or write some of the program's memory, with no stop. */
  boolean hasSharedOrMapped() {
    return anyMapped || hasShared();
  }

  /** False if it overlaps another. */
  synchronized boolean add(HostRegion region) {
    if (region.hostAddress != 0) {
      Map.Entry<Long, HostRegion> last = byHost.lowerEntry(region.hostAddress + region.size);
      if (last != null && last.getKey() + last.getValue().size > region.hostAddress) {
        return false;
      }
      byHost.put(region.hostAddress, region);
    }
    byMirror.put(region.mirror, region);
    update();
    return true;
  }

  /** Null if no region's mirror starts there. */
  synchronized HostRegion remove(long mirror) {
    HostRegion region = byMirror.remove(mirror);
    if (region != null) {
      byHost.remove(region.hostAddress);
      update();
    }
    return region;
  }

  /** Null unless a region's mirror holds the address. */
  synchronized Place atMirror(long address) {
    return find(byMirror, address);
  }

  /** Null unless the pointer leads to a region's Java memory, through whichever view. */
  Place atHost(Pointer pointer) {
    if (empty || pointer == null || PointerAccess.buffer(pointer) == null) {
      return null;
    }
    synchronized (this) {
      Place own = atMirror(PointerAccess.address(pointer));
      return own != null && own.region().owns(pointer)
          ? own
          : find(byHost, HostRegion.hostAddressOf(pointer));
    }
  }

  /** The address by which the device knows it. Zero for other Java memory. */
  long deviceAddress(Pointer pointer) {
    if (!PointerAccess.isHost(pointer)) {
      return PointerAccess.address(pointer);
    }
    Place place = atHost(pointer);
    return place == null ? 0 : place.deviceAddress();
  }

  /** The worker has zeroed its side. */
  void markShared(HostRegion region, Shadow shadow) {
    sending.lock();
    try {
      synchronised.set(true);
      region.shadow = shadow;
      update();
    } finally {
      sending.unlock();
    }
  }

  /** From now on the program may write what it has handed to the device before. */
  void markSynchronised() {
    synchronised.set(true);
  }

  /**
   * Sends what the program has changed, and gives the number of differences sent so far. The first
   * launch after a synchronisation compares all shared memory, and others their new operands.
   */
  long sendForLaunch(List<Operand> operands, Shadow.Sink sink) {
    sending.lock();
    try {
      boolean all = synchronised.getAndSet(false);
      if (all) {
        shared.forEach(region -> region.compared.clear());
        sendAll(sink);
      }
      for (Operand operand : operands) {
        Place place = operand.place();
        boolean known = operand.extent() >= 0;
        if (place.region().compared.size() == MOST_COMPARED) {
          place.region().compared.clear();
        }
        if ((!known || place.region().compared.add(List.of(place.offset(), operand.extent())))
            && !all) {
          send(place, known ? Math.min(operand.extent(), place.room()) : place.room(), sink);
        }
      }
      return differences;
    } finally {
      sending.unlock();
    }
  }

  void sendAll(Shadow.Sink sink) {
    sending.lock();
    try {
      shared.forEach(region -> send(new Place(region, 0), region.size, sink));
    } finally {
      sending.unlock();
    }
  }

  /** Drops a difference for memory that is gone. */
  void apply(long address, ByteString difference) {
    Place place = atMirror(address);
    if (place == null || !place.region().isShared()) {
      return;
    }
    if (difference.size() > place.room()) {
      throw new IllegalArgumentException("the server sent a difference that leaves its memory");
    }
    place.region().shadow.apply((int) place.offset(), difference);
  }

  private void send(Place place, long size, Shadow.Sink sink) {
    HostRegion region = place.region();
    region.shadow.takeDifferences(
        place.offset(),
        size,
        (offset, difference) -> {
          sink.accept(region.mirror + offset, difference);
          differences++;
        });
  }

  private synchronized void update() {
    empty = byMirror.isEmpty();
    anyMapped = byMirror.values().stream().anyMatch(HostRegion::isMapped);
    shared = byMirror.values().stream().filter(HostRegion::isShared).toList();
  }

  private static Place find(NavigableMap<Long, HostRegion> regions, long address) {
    Map.Entry<Long, HostRegion> entry = regions.floorEntry(address);
    return entry == null || address - entry.getKey() >= entry.getValue().size
        ? null
        : new Place(entry.getValue(), address - entry.getKey());
  }
}
