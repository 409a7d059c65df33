package io.gpuwire.internal;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.gpuwire.proto.v1.TransferRequest;
import io.grpc.KnownLength;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** An encoded TransferRequest whose data gRPC reads straight from the program's memory. */
final class UploadChunk extends InputStream implements KnownLength {
  private final ByteArrayInputStream header;
  private final Bulk source;
  private final long end;
  private long offset;

  UploadChunk(long call, Bulk source, long offset, int size) {
    this.header = new ByteArrayInputStream(header(call, offset, size));
    this.source = source;
    this.offset = offset;
    this.end = offset + size;
  }

  /** All of the message but the data's bytes. */
  private static byte[] header(long call, long offset, int size) {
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

  @Override
  public int available() {
    return header.available() + (int) (end - offset);
  }

  @Override
  public int read(byte[] bytes, int at, int length) {
    if (header.available() > 0 || offset == end) {
      return header.read(bytes, at, length);
    }
    int count = (int) Math.min(length, end - offset);
    source.move(offset, bytes, at, count);
    offset += count;
    return count;
  }

  @Override
  public int read() {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
  }
}
