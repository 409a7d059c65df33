package io.gpuwire.internal;

import static com.google.protobuf.CodedOutputStream.computeBytesSize;
import static com.google.protobuf.CodedOutputStream.computeFixed64Size;
import static com.google.protobuf.CodedOutputStream.computeUInt64Size;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.WireFormat;
import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.CallOrBuilder;
import io.gpuwire.proto.v1.RunRequest;
import java.io.IOException;

/**
 * Encodes a RunRequest with one call. Protobuf's lite runtime interprets a schema for that, which
 * was a third of all that a call cost on the same host.
 */
final class SingleCall {
  private static final int REQUEST = Call.REQUEST_FIELD_NUMBER;
  private static final int ARRIVED = RunRequest.ARRIVED_NS_FIELD_NUMBER;

  private SingleCall() {}

  static byte[] encode(long sequence, CallOrBuilder call, long acknowledged, long arrivedNanos) {
    long[] numbers = numbersByField(call);
    int callSize = computeBytesSize(REQUEST, call.getRequest());
    for (int field = 1; field < numbers.length; field++) {
      callSize += numbers[field] == 0 ? 0 : computeUInt64Size(field, numbers[field]);
    }
    int size =
        computeUInt64Size(RunRequest.FIRST_SEQUENCE_FIELD_NUMBER, sequence)
            + computeUInt64Size(RunRequest.ACKNOWLEDGED_FIELD_NUMBER, acknowledged)
            + computeUInt64Size(RunRequest.CALLS_FIELD_NUMBER, callSize)
            + (arrivedNanos == 0 ? 0 : computeFixed64Size(ARRIVED, arrivedNanos))
            + callSize;
    byte[] bytes = new byte[size];
    CodedOutputStream out = CodedOutputStream.newInstance(bytes);
    try {
      out.writeUInt64(RunRequest.FIRST_SEQUENCE_FIELD_NUMBER, sequence);
      out.writeUInt64(RunRequest.ACKNOWLEDGED_FIELD_NUMBER, acknowledged);
      if (arrivedNanos != 0) {
        out.writeFixed64(ARRIVED, arrivedNanos);
      }
      out.writeTag(RunRequest.CALLS_FIELD_NUMBER, WireFormat.WIRETYPE_LENGTH_DELIMITED);
      out.writeUInt32NoTag(callSize);
      out.writeBytes(REQUEST, call.getRequest());
      for (int field = 1; field < numbers.length; field++) {
        if (numbers[field] != 0) {
          out.writeUInt64(field, numbers[field]);
        }
      }
    } catch (IOException e) {
      throw new AssertionError("The request outgrew its size", e);
    }
    return bytes;
  }

  /** Zero where a field is no number. */
  private static long[] numbersByField(CallOrBuilder call) {
    return new long[] {
      0,
      Integer.toUnsignedLong(call.getOperation()),
      0,
      call.getThread(),
      call.getDeliveryValue(),
      call.getDevice(),
      call.getFailuresSeen(),
      call.getChunked() ? 1 : 0,
      call.getEagerBytes(),
      call.getReturned(),
      call.getThreadEnded() ? 1 : 0,
      call.getMirror(),
      call.getStop(),
      call.getDifferences(),
      Integer.toUnsignedLong(call.getWindow()),
      call.getContext()
    };
  }
}
