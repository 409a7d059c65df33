package io.gpuwire.internal;

import java.util.Map;
import java.util.TreeMap;

/** A session's live device memory. Thread-safe. */
final class Allocations {
  private final TreeMap<Long, Long> sizes = new TreeMap<>();

  synchronized void add(long address, long size) {
    if (size > 0) {
      sizes.put(address, size);
    }
  }

  /** Gives the allocation's size, or zero if none starts there. */
  synchronized long remove(long address) {
    Long size = sizes.remove(address);
    return size == null ? 0 : size;
  }

  synchronized void removeOverlapping(long address, long size) {
    if (fits(address, 1)) {
      sizes.remove(sizes.floorKey(address));
    }
    sizes.tailMap(address).keySet().removeIf(start -> start - address < size);
  }

  /** The sizes by address. */
  synchronized Map<Long, Long> copy() {
    return new TreeMap<>(sizes);
  }

  /** Whether the extent is empty or lies in one allocation. */
  synchronized boolean fits(long address, long extent) {
    if (extent == 0) {
      return true;
    }
    Map.Entry<Long, Long> block = sizes.floorEntry(address);
    return block != null && extent > 0 && extent <= block.getValue() - (address - block.getKey());
  }
}
