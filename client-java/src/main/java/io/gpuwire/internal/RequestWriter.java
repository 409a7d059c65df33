package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
import java.io.IOException;

/**
 * Encodes a request in canonical form, so that every client sends the same bytes: fields in the
 * order of their numbers, zeros and empty fields left out, arrays packed. Fields are given by
 * index.
 */
final class RequestWriter {
  /** The most bytes in a tag with a number or a length. */
  private static final int FIELD_BYTES = 15;

  private static final int SCALAR_VALUE = 1;
  private static final int SCALAR_DEVICE_ADDRESS = 2;

  private interface Content {
    void writeTo(CodedOutputStream out) throws IOException;
  }

  private final Field[] fields;
  private final long[] numbers;
  private final ByteString[] payloads;
  private int payloadBytes;

  RequestWriter(Operation operation) {
    fields = operation.fields;
    numbers = new long[operation.requestFields];
    payloads = new ByteString[operation.requestFields];
  }

  void number(int field, long value) {
    numbers[field] = value;
  }

  /** Keeps the array. */
  void bytes(int field, byte[] value) {
    payload(field, UnsafeByteOperations.unsafeWrap(value));
  }

  void hostScalar(int field, byte[] value) {
    if (value.length != 0) {
      payload(
          field,
          encode(FIELD_BYTES + value.length, out -> out.writeByteArray(SCALAR_VALUE, value)));
    }
  }

  void deviceScalar(int field, long address) {
    if (address != 0) {
      payload(field, encode(FIELD_BYTES, out -> out.writeUInt64(SCALAR_DEVICE_ADDRESS, address)));
    }
  }

  void packed(int field, long[] elements) {
    Content content =
        out -> {
          for (long element : elements) {
            fields[field].type().write(out, element);
          }
        };
    payload(field, encode(FIELD_BYTES * elements.length, content));
  }

  /** A struct or a string, which is there even if it is empty. */
  void delimited(int field, ByteString payload) {
    payloads[field] = payload;
    payloadBytes += payload.size();
  }

  ByteString finish() {
    return encode(FIELD_BYTES * numbers.length + payloadBytes, this::writeFields);
  }

  private void payload(int field, ByteString payload) {
    if (!payload.isEmpty()) {
      delimited(field, payload);
    }
  }

  private void writeFields(CodedOutputStream out) throws IOException {
    for (int i = 0; i < numbers.length; i++) {
      if (payloads[i] != null) {
        out.writeBytes(fields[i].number(), payloads[i]);
      } else if (numbers[i] != 0) {
        out.writeTag(fields[i].number(), fields[i].type().wireType());
        fields[i].type().write(out, numbers[i]);
      }
    }
  }

  private static ByteString encode(int maxBytes, Content content) {
    byte[] bytes = new byte[maxBytes];
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    try {
      content.writeTo(out);
    } catch (IOException e) {
      throw new AssertionError("The request outgrew its bound", e);
    }
    return UnsafeByteOperations.unsafeWrap(bytes, 0, out.getTotalBytesWritten());
  }
}
