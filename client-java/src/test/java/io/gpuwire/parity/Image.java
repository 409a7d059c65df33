package io.gpuwire.parity;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.gpuwire.parity.Peer.CType;
import io.gpuwire.parity.Peer.Member;
import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.ToLongFunction;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** Java's arguments as a C program would hold them, in the memory that the peer shares. */
final class Image {
  private static final int SLOT_BYTES = 256; // As in tests/parity/declarations.h.
  private static final int REGION_BYTES = 4 * Samples.HOST_BYTES;
  static final int BYTES = 32 * REGION_BYTES;

  @SuppressWarnings("ArrayRecordComponent") // Parts are never compared as a whole.
  private record Part(String name, int offset, byte[] bytes) {}

  private final Peer peer;
  private final ToLongFunction<NativePointerObject> addresses;
  private final List<Part> parts = new ArrayList<>();
  private int free;

  /** {@code addresses} gives what stands for a handle or a pointer in the C++ client. */
  Image(
      Peer peer,
      List<CType> types,
      Object[] arguments,
      ToLongFunction<NativePointerObject> addresses) {
    this.peer = peer;
    this.addresses = addresses;
    require(types.size() == arguments.length + 1, "C has " + (types.size() - 1) + " parameters");
    for (int position = 1; position < types.size(); position++) {
      free = region(position) + Samples.HOST_BYTES;
      addArgument(position, types.get(position), arguments[position - 1]);
    }
  }

  /** Where the parameter at this position, from 1, points. */
  private static int region(int position) {
    return position * REGION_BYTES;
  }

  void addResult(CType type, Object result) {
    add("the result", 0, type.size(), result);
  }

  void write() {
    byte[] zeros = new byte[2048]; // For the members that JCuda lacks.
    for (int offset = 0; offset < BYTES; offset += REGION_BYTES) {
      peer.shared.put(offset, zeros);
    }
    for (Part part : parts) {
      peer.shared.put(part.offset, part.bytes);
    }
  }

  void requireInSharedMemory() {
    for (Part part : parts) {
      byte[] actual = new byte[part.bytes.length];
      peer.shared.get(part.offset, actual);
      int at = Arrays.mismatch(part.bytes, actual);
      if (at >= 0) {
        int end = Math.min(at + 8, actual.length);
        throw new Mismatch(
            "from byte %d, %s holds %s in Java and %s in C++"
                .formatted(
                    at,
                    part.name,
                    HexFormat.of().formatHex(part.bytes, at, end),
                    HexFormat.of().formatHex(actual, at, end)));
      }
    }
  }

  private void addArgument(int position, CType type, Object value) {
    String name = "argument " + position;
    int slot = position * SLOT_BYTES;
    boolean byReference = type.kind() == 'I' || type.kind() == 'O' || type.kind() == 'A';
    if (type.kind() == 'c') {
      add(name, slot, Long.BYTES, peer.callbackAddress);
    } else if (!byReference) {
      add(name, slot, type.kind() == 'h' ? Long.BYTES : type.size(), value);
    } else if (value == null || (value instanceof Pointer && !type.receivesAddress())) {
      add(name, slot, Long.BYTES, value);
    } else {
      add(name, slot, Long.BYTES, peer.sharedAddress + region(position));
      int count = value.getClass().isArray() ? Array.getLength(value) : 1;
      add(name, region(position), count * type.size(), value);
    }
  }

  private void add(String name, int offset, int size, Object value) {
    if (value instanceof String[] texts) {
      add(name, offset, 0, texts[0]);
    } else if (value instanceof String text) {
      parts.add(new Part(name, offset, (text + "\0").getBytes(UTF_8)));
    } else if (value instanceof Pointer pointer && Samples.isHostSample(pointer)) {
      addNumber(name, offset, size, peer.sharedAddress + free + PointerAccess.offset(pointer));
      parts.add(new Part("the memory of " + name, free, pointer.getByteBuffer().array().clone()));
      free += Samples.HOST_BYTES;
    } else if (value instanceof NativePointerObject object) {
      addNumber(name, offset, size, addresses.applyAsLong(object));
    } else if (value instanceof Float number) {
      require(size == Float.BYTES, name + " is a float only in Java");
      addNumber(name, offset, size, Float.floatToRawIntBits(number));
    } else if (value instanceof Double number) {
      require(size == Double.BYTES, name + " is a double only in Java");
      addNumber(name, offset, size, Double.doubleToRawLongBits(number));
    } else if (value instanceof Character letter) {
      addNumber(name, offset, size, letter);
    } else if (value == null || value instanceof Number) {
      addNumber(name, offset, size, value == null ? 0 : ((Number) value).longValue());
    } else if (value.getClass().isArray()) {
      int length = Array.getLength(value);
      for (int i = 0; i < length; i++) {
        add(name + "[" + i + "]", offset + i * (size / length), size / length, Array.get(value, i));
      }
    } else {
      addStruct(name, offset, value);
    }
  }

  private void addNumber(String name, int offset, int size, long number) {
    require(size > 0, name + " has no size in C");
    ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.nativeOrder());
    parts.add(new Part(name, offset, Arrays.copyOf(bytes.putLong(number).array(), size)));
  }

  private void addStruct(String name, int offset, Object struct) {
    String type = struct.getClass().getSimpleName();
    for (Field field : Samples.fields(struct.getClass())) {
      if (Cases.hasCounterpart(struct, field.getName())) {
        Member member = peer.layout(type).get(field.getName());
        require(member != null, "tests/parity/structs.cc lacks " + type + "." + field.getName());
        add(
            name + "." + field.getName(),
            offset + member.offset(),
            member.size(),
            Samples.get(struct, field));
      }
    }
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new Mismatch(problem);
    }
  }
}
