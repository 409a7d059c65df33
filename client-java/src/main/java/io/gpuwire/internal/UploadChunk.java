package io.gpuwire.internal;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.gpuwire.proto.v1.TransferRequest;
import io.grpc.Drainable;
import io.grpc.KnownLength;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** An encoded TransferRequest whose data is read straight from the program's memory. */
final class UploadChunk extends InputStream implements KnownLength, Drainable {
  /** gRPC takes only a byte[], so other memory passes through one that fits the first cache. */
  private static final int STEP = 16 << 10;

  /** Of the data. */
  final int size;

  private final byte[] header;
  private final ByteArrayInputStream unreadHeader;
  private final Bulk source;
  private final long offset;
  private int done;

  UploadChunk(long call, Bulk source, long offset, int size) {
    this.header = encodeHeader(call, offset, size);
    this.unreadHeader = new ByteArrayInputStream(header);
    this.source = source;
    this.offset = offset;
    this.size = size;
  }

  private static byte[] encodeHeader(long call, long offset, int size) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(bytes, /* bufferSize= */ 32);
    try {
      TransferRequest.newBuilder().setCall(call).setOffset(offset).build().writeTo(out);
      out.writeTag(TransferRequest.DATA_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
      out.writeUInt32NoTag(size);
      out.flush();
    } catch (IOException e) {
      throw new AssertionError("Writing to memory failed", e);
    }
    return bytes.toByteArray();
  }

  private UploadChunk(UploadChunk other) {
    this.header = other.header;
    this.unreadHeader = new ByteArrayInputStream(header);
    this.source = other.source;
    this.offset = other.offset;
    this.size = other.size;
  }

  /** The same message, unread. */
  UploadChunk again() {
    return new UploadChunk(this);
  }

  /** The whole message, apart from the program's memory. */
  byte[] copy() {
    byte[] bytes = Arrays.copyOf(header, header.length + size);
    source.move(offset, bytes, header.length, size);
    return bytes;
  }

  /** All of the message but the data's bytes. */
  byte[] header() {
    return header;
  }

  void copyData(int from, ByteBuffer target) {
    source.move(offset + from, target);
  }

  @Override
  public int drainTo(OutputStream out) throws IOException {
    int total = available();
    unreadHeader.transferTo(out);
    ByteBuffer array = source.asByteArray(offset + done, size - done);
    if (array != null) {
      out.write(array.array(), array.arrayOffset(), array.capacity());
      done = size;
    } else {
      byte[] step = new byte[STEP];
      for (int count; (count = read(step, 0, STEP)) > 0; ) {
        out.write(step, 0, count);
      }
    }
    return total;
  }

  @Override
  public int available() {
    return unreadHeader.available() + size - done;
  }

  @Override
  public int read(byte[] bytes, int at, int length) {
    if (unreadHeader.available() > 0 || done == size) {
      return unreadHeader.read(bytes, at, length);
    }
    int count = Math.min(length, size - done);
    source.move(offset + done, bytes, at, count);
    done += count;
    return count;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }
}
