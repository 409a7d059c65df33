package io.gpuwire.internal;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import java.io.IOException;

/** A field's protobuf type. A number is held in a long: a float or a double as its bits. */
public enum Type {
  INT32,
  UINT32,
  INT64,
  UINT64,
  SINT64,
  BOOL,
  FLOAT,
  DOUBLE,
  BYTES,
  MESSAGE;

  int wireType() {
    return switch (this) {
      case FLOAT -> WireFormat.WIRETYPE_FIXED32;
      case DOUBLE -> WireFormat.WIRETYPE_FIXED64;
      case BYTES, MESSAGE -> WireFormat.WIRETYPE_LENGTH_DELIMITED;
      default -> WireFormat.WIRETYPE_VARINT;
    };
  }

  /** The value of a Java integer in a field of this type. */
  long widen(long integer) {
    return this == UINT32 ? integer & 0xffffffffL : integer;
  }

  /** Writes a number without a tag. */
  void write(CodedOutputStream out, long value) throws IOException {
    switch (this) {
      case FLOAT -> out.writeFixed32NoTag((int) value);
      case DOUBLE -> out.writeFixed64NoTag(value);
      case SINT64 -> out.writeSInt64NoTag(value);
      default -> out.writeUInt64NoTag(value);
    }
  }

  /** The number that the wire's raw bits stand for. */
  Number decode(long bits) {
    return switch (this) {
      case FLOAT -> Float.intBitsToFloat((int) bits);
      case DOUBLE -> Double.longBitsToDouble(bits);
      case SINT64 -> CodedInputStream.decodeZigZag64(bits);
      default -> bits;
    };
  }
}
