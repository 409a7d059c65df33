package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import java.io.IOException;

/**
 * Encodes a struct as the C++ client does: numbers that are zero are left out, and arrays are
 * packed and whole. A null member is left out.
 */
public final class MessageWriter {
  private interface Content {
    void writeTo(CodedOutputStream out) throws IOException;
  }

  private static final int BUFFER_BYTES = 64;

  private ByteString message = ByteString.EMPTY;

  private MessageWriter() {}

  static ByteString encode(StructCodec codec, Object struct) {
    MessageWriter writer = new MessageWriter();
    codec.write(writer, struct);
    return writer.message;
  }

  public void number(int field, Type type, long value) {
    if (value != 0) {
      append(
          out -> {
            out.writeTag(field, type.wireType());
            type.write(out, type.widen(value));
          });
    }
  }

  public void number(int field, Type type, float value) {
    number(field, type, (long) Float.floatToRawIntBits(value));
  }

  public void number(int field, Type type, double value) {
    number(field, type, Double.doubleToRawLongBits(value));
  }

  public void numbers(int field, Type type, Object array) {
    MessageWriter packed = new MessageWriter();
    packed.append(
        out -> {
          for (int i = 0; i < NumberArrays.length(array); i++) {
            type.write(out, type.widen(NumberArrays.bits(array, i)));
          }
        });
    if (array != null) {
      append(out -> out.writeBytes(field, packed.message));
    }
  }

  public void bytes(int field, byte[] value) {
    if (value != null) {
      append(out -> out.writeByteArray(field, value));
    }
  }

  public void struct(int field, StructCodec codec, Object value) {
    if (value != null) {
      append(out -> out.writeBytes(field, encode(codec, value)));
    }
  }

  private void append(Content content) {
    ByteString.Output bytes = ByteString.newOutput(BUFFER_BYTES);
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, BUFFER_BYTES);
    try {
      content.writeTo(out);
      out.flush();
    } catch (IOException e) {
      throw new AssertionError("Memory refused bytes", e);
    }
    message = message.concat(bytes.toByteString());
  }
}
