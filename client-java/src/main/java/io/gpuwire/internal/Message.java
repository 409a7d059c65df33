package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A response, or a struct in one, by field number. Immutable. Malformed bytes throw {@link
 * UncheckedIOException}.
 */
public final class Message {
  static final Message EMPTY = new Message(ByteString.EMPTY);

  private final Map<Integer, List<Value>> fields = new HashMap<>();

  Message(ByteString bytes) {
    try {
      CodedInputStream in = bytes.newCodedInput();
      for (int tag = in.readTag(); tag != 0; tag = in.readTag()) {
        int wireType = WireFormat.getTagWireType(tag);
        Value value =
            wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED
                ? new Value(0, in.readBytes())
                : new Value(readBits(in, wireType), ByteString.EMPTY);
        fields
            .computeIfAbsent(WireFormat.getTagFieldNumber(tag), n -> new ArrayList<>())
            .add(value);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Value value(int field) {
    List<Value> values = values(field);
    return values.isEmpty() ? Value.ABSENT : values.get(values.size() - 1);
  }

  public Number number(int field, Type type) {
    return type.decode(value(field).bits);
  }

  public Message message(int field) {
    return new Message(value(field).bytes);
  }

  /** Stores as many of a packed field's numbers as fit in a Java array. */
  public void copyNumbers(int field, Type type, Object array) {
    List<Number> numbers = numbers(field, type);
    for (int i = 0; i < Math.min(numbers.size(), NumberArrays.length(array)); i++) {
      NumberArrays.set(array, i, numbers.get(i));
    }
  }

  List<Value> values(int field) {
    return fields.getOrDefault(field, List.of());
  }

  /** The numbers of a packed field. */
  List<Number> numbers(int field, Type type) {
    List<Number> numbers = new ArrayList<>();
    try {
      for (Value part : values(field)) {
        CodedInputStream in = part.bytes.newCodedInput();
        while (!in.isAtEnd()) {
          numbers.add(type.decode(readBits(in, type.wireType())));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return numbers;
  }

  private static long readBits(CodedInputStream in, int wireType) throws IOException {
    return switch (wireType) {
      case WireFormat.WIRETYPE_VARINT -> in.readRawVarint64();
      case WireFormat.WIRETYPE_FIXED32 -> in.readRawLittleEndian32();
      case WireFormat.WIRETYPE_FIXED64 -> in.readRawLittleEndian64();
      default -> throw new IOException("a field has wire type " + wireType);
    };
  }
}
