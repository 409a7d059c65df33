package io.gpuwire.internal;

import com.google.protobuf.WireFormat;
import io.gpuwire.proto.v1.TransferResponse;
import io.grpc.HasByteBuffer;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/** A TransferResponse, read up to its data, which can then go straight to the program's memory. */
record DownloadChunk(long call, long offset, long size, InputStream data) {
  private static final int STEP = 16 << 10;

  /** The first tag has been read. */
  static DownloadChunk read(int firstTag, InputStream in) throws IOException {
    long call = 0;
    long offset = 0;
    for (int tag = firstTag; ; tag = (int) readVarint(in)) {
      long value = readVarint(in);
      switch (WireFormat.getTagFieldNumber(tag)) {
        case TransferResponse.CALL_FIELD_NUMBER -> call = value;
        case TransferResponse.OFFSET_FIELD_NUMBER -> offset = value;
        case TransferResponse.DATA_FIELD_NUMBER -> {
          return new DownloadChunk(call, offset, value, in);
        }
        default -> throw new IOException("a chunk has the unknown tag " + tag);
      }
    }
  }

  void storeIn(Bulk target) throws IOException {
    if (offset < 0 || size < 0 || size > target.size - offset) {
      throw new IOException("a chunk lies outside its copy");
    }
    HasByteBuffer inPlace = data instanceof HasByteBuffer b && b.byteBufferSupported() ? b : null;
    byte[] step = new byte[inPlace == null ? STEP : Long.BYTES];
    for (long done = 0; done < size; ) {
      ByteBuffer run = inPlace == null ? null : inPlace.getByteBuffer();
      // A part of an array's element is slow to store, so runs end between elements.
      int count = run == null ? 0 : (int) Math.min(run.remaining(), size - done) & -Long.BYTES;
      if (count != 0) {
        target.move(offset + done, run.slice(run.position(), count));
        data.skipNBytes(count);
      } else {
        count = data.readNBytes(step, 0, (int) Math.min(step.length, size - done));
        if (count == 0) {
          throw new EOFException("a chunk is cut short");
        }
        target.move(offset + done, step, 0, count);
      }
      done += count;
    }
  }

  private static long readVarint(InputStream in) throws IOException {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = in.read();
      if (next < 0) {
        break;
      }
      value |= (next & 0x7fL) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new IOException("a chunk's header is malformed");
  }
}
