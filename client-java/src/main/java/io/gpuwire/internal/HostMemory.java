package io.gpuwire.internal;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/**
 * The bytes behind a host {@link Pointer}, in a range that has been checked. It aliases the
 * program's array, buffer or table of pointers, and adds no synchronisation.
 */
public final class HostMemory {
  private static final HostMemory NOTHING = new HostMemory(ByteBuffer.allocate(0), 0, null);
  private static final int COPY_STEP = 64 << 10;

  private final Buffer buffer;
  private final int elementSize;
  private final long start;

  /** Null, or the objects whose addresses {@link #buffer} holds. */
  private final NativePointerObject[] table;

  private HostMemory(Buffer buffer, long start, NativePointerObject[] table) {
    this.buffer = buffer;
    this.elementSize = Buffers.elementSize(buffer);
    this.start = start;
    this.table = table;
  }

  /** {@code name} is the parameter's, for the refusal. */
  public static HostMemory forReading(Pointer pointer, String name, long size) throws Refusal {
    HostMemory memory = of(pointer, name, size);
    if (memory.table != null) {
      for (int i = memory.index(0); i <= memory.index(size - 1); i++) {
        if (PointerAccess.lacksAddress(memory.table[i])) {
          throw new Refusal(
              "element " + i + " of " + name + " points to Java memory, which has no address");
        }
      }
    }
    return memory;
  }

  /** A copy of so many bytes. */
  public static byte[] read(Pointer pointer, String name, long size) throws Refusal {
    HostMemory memory = forReading(pointer, name, size);
    if (size > Integer.MAX_VALUE - 8) {
      throw new Refusal(name + " has " + size + " bytes, too many for an array");
    }
    byte[] bytes = new byte[(int) size];
    memory.move(0, bytes, 0, bytes.length, /* store= */ false);
    return bytes;
  }

  /** A copy of all that lies from the pointer to the end of its array or buffer. */
  public static byte[] readRest(Pointer pointer, String name) throws Refusal {
    Buffer all = PointerAccess.buffer(pointer);
    long size = all == null ? 1 : (long) all.capacity() * Buffers.elementSize(all);
    return read(pointer, name, all == null ? size : size - PointerAccess.offset(pointer));
  }

  /** An element of the table that the pointer points into. Null if there is no such one. */
  public static NativePointerObject element(Pointer pointer, int index) {
    NativePointerObject[] table = pointer == null ? null : PointerAccess.table(pointer);
    if (table == null || PointerAccess.offset(pointer) % Long.BYTES != 0) {
      return null;
    }
    long at = PointerAccess.offset(pointer) / Long.BYTES + index;
    return at >= 0 && at < table.length ? table[(int) at] : null;
  }

  public static HostMemory forWriting(Pointer pointer, String name, long size) throws Refusal {
    HostMemory memory = of(pointer, name, size);
    if (memory.buffer.isReadOnly()) {
      throw new Refusal(name + " points to a read-only buffer");
    }
    return memory;
  }

  private static HostMemory of(Pointer pointer, String name, long size) throws Refusal {
    if (size == 0) {
      return NOTHING;
    }
    if (!PointerAccess.isHost(pointer)) {
      String is = PointerAccess.address(pointer) == 0 ? " is null" : " is a device pointer";
      throw new Refusal(name + is + ", but must point to host memory");
    }
    NativePointerObject[] table = PointerAccess.table(pointer);
    Buffer buffer = table == null ? PointerAccess.buffer(pointer) : addresses(table);
    HostMemory memory = new HostMemory(buffer, PointerAccess.offset(pointer), table);
    long capacity = (long) buffer.capacity() * memory.elementSize;
    if (size < 0 || memory.start < 0 || size > capacity - memory.start) {
      throw new Refusal(
          size
              + " bytes at offset "
              + memory.start
              + " overrun "
              + name
              + ", which has "
              + capacity
              + " bytes");
    }
    return memory;
  }

  private static LongBuffer addresses(NativePointerObject[] table) {
    LongBuffer addresses = LongBuffer.allocate(table.length);
    for (int i = 0; i < table.length; i++) {
      addresses.put(i, PointerAccess.address(table[i]));
    }
    return addresses;
  }

  public void copyTo(HostMemory target, long size) {
    byte[] step = new byte[(int) Math.min(size, COPY_STEP)];
    for (long done = 0; done < size; done += step.length) {
      int length = (int) Math.min(step.length, size - done);
      move(done, step, 0, length, /* store= */ false);
      target.move(done, step, 0, length, /* store= */ true);
    }
  }

  /** Copies part of {@code bytes} to {@code offset} if {@code store}, else fills it from there. */
  void move(long offset, byte[] bytes, int at, int length, boolean store) {
    move(offset, ByteBuffer.wrap(bytes), at, length, store);
  }

  /** Several threads may move ranges that do not overlap, even if they share an element. */
  void move(long offset, ByteBuffer bytes, int at, int length, boolean store) {
    for (int done = 0; done < length; ) {
      int index = index(offset + done);
      int skipped = (int) ((start + offset + done) % elementSize);
      int count = length - done;
      if (skipped == 0 && count >= elementSize) {
        count -= count % elementSize;
        Buffers.move(buffer, index, bytes.slice(at + done, count), store);
      } else {
        count = Math.min(count, elementSize - skipped);
        movePartOfElement(index, skipped, bytes.slice(at + done, count), store);
      }
      done += count;
    }
    if (store && table != null) {
      for (int i = index(offset); i <= index(offset + length - 1); i++) {
        rewriteElement(i);
      }
    }
  }

  /** A view of a range, or null unless the memory is a byte[]. */
  ByteBuffer asByteArray(long offset, int length) {
    return buffer instanceof ByteBuffer bytes && bytes.hasArray()
        ? bytes.slice(index(offset), length)
        : null;
  }

  /** Stores one byte, unless the memory is read-only. */
  void put(long offset, byte value) {
    if (buffer.isReadOnly()) {
      return;
    }
    if (buffer instanceof ByteBuffer bytes) {
      bytes.put(index(offset), value);
    } else {
      move(offset, new byte[] {value}, 0, 1, /* store= */ true);
    }
  }

  private int index(long offset) {
    return (int) ((start + offset) / elementSize);
  }

  private synchronized void movePartOfElement(
      int index, int skipped, ByteBuffer part, boolean store) {
    ByteBuffer element = ByteBuffer.allocate(elementSize);
    Buffers.move(buffer, index, element, /* store= */ false);
    Buffers.move(element, skipped, part, store);
    if (store) {
      Buffers.move(buffer, index, element, /* store= */ true);
    }
  }

  private synchronized void rewriteElement(int index) {
    long address = ((LongBuffer) buffer).get(index);
    if (table[index] == null
        && address != 0
        && table.getClass().isAssignableFrom(Pointer[].class)) {
      table[index] = new Pointer();
    }
    if (table[index] != null) {
      PointerAccess.setAddress(table[index], address);
    }
  }
}
