package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import java.util.Arrays;

/** One field as it was on the wire: a number's raw bits, or bytes. Immutable. */
public final class Value {
  static final Value ABSENT = new Value(0, ByteString.EMPTY);

  final long bits;
  final ByteString bytes;

  Value(long bits, ByteString bytes) {
    this.bits = bits;
    this.bytes = bytes;
  }

  public int intValue() {
    return (int) bits;
  }

  public long longValue() {
    return bits;
  }

  public byte[] asBytes() {
    return bytes.toByteArray();
  }

  public String asString() {
    return bytes.toStringUtf8();
  }

  /** Stores as many of the bytes as fit, and zeros after them. */
  public void copyTo(byte[] target) {
    Arrays.fill(target, (byte) 0);
    bytes.substring(0, Math.min(bytes.size(), target.length)).copyTo(target, 0);
  }
}
