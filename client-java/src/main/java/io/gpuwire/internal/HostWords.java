package io.gpuwire.internal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** Reads and writes what an untyped host pointer points to. {@code name} is the parameter's. */
public final class HostWords {
  private HostWords() {}

  /** Whether it stands for C's null. */
  public static boolean isNull(Pointer pointer) {
    return !PointerAccess.isHost(pointer) && PointerAccess.address(pointer) == 0;
  }

  /** Gives the bytes as little-endian words, the last padded with zeros. */
  public static long[] read(Pointer pointer, String name, int size) throws Refusal {
    HostMemory memory = HostMemory.forReading(pointer, name, size);
    byte[] bytes = new byte[size];
    memory.move(0, bytes, 0, size, /* store= */ false);
    return words(bytes);
  }

  /** The same for what a call has returned. */
  public static long[] of(Value value) {
    return words(value.bytes.toByteArray());
  }

  /** Gives an array of pointers as they are now. Those of a table may point to Java's memory. */
  public static Pointer[] readPointers(Pointer array, String name, int count) throws Refusal {
    NativePointerObject[] table = count == 0 ? null : PointerAccess.table(array);
    if (table == null || PointerAccess.offset(array) % Long.BYTES != 0) {
      return Arrays.stream(read(array, name, count * Long.BYTES))
          .mapToObj(address -> with(new Pointer(), address))
          .toArray(Pointer[]::new);
    }
    requireRoom(array, name, (long) count * Long.BYTES);
    int first = (int) (PointerAccess.offset(array) / Long.BYTES);
    return Arrays.stream(table, first, first + count)
        .map(
            element ->
                element instanceof Pointer pointer
                    ? pointer.withByteOffset(0)
                    : with(new Pointer(), PointerAccess.address(element)))
        .toArray(Pointer[]::new);
  }

  /** Makes a new handle or pointer stand for an id or an address. */
  public static <T extends NativePointerObject> T with(T object, long address) {
    PointerAccess.setAddress(object, address);
    return object;
  }

  public static void requireRoom(Pointer pointer, String name, long size) throws Refusal {
    HostMemory.forWriting(pointer, name, size);
  }

  /** Stores at most {@code room} bytes. */
  public static void write(Pointer pointer, String name, Value value, long room) throws Refusal {
    write(pointer, name, value.bytes.toByteArray(), (int) Math.min(value.bytes.size(), room));
  }

  /** Stores a number of {@code size} bytes. */
  public static void write(Pointer pointer, String name, long number, int size) throws Refusal {
    write(
        pointer,
        name,
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(number).array(),
        size);
  }

  private static void write(Pointer pointer, String name, byte[] bytes, int size) throws Refusal {
    if (size != 0) {
      HostMemory.forWriting(pointer, name, size).move(0, bytes, 0, size, /* store= */ true);
    }
  }

  private static long[] words(byte[] bytes) {
    long[] words = new long[(bytes.length + Long.BYTES - 1) / Long.BYTES];
    ByteBuffer.wrap(Arrays.copyOf(bytes, words.length * Long.BYTES))
        .order(ByteOrder.LITTLE_ENDIAN)
        .asLongBuffer()
        .get(words);
    return words;
  }
}
