package io.gpuwire.internal;

import com.google.protobuf.WireFormat;
import io.gpuwire.proto.v1.Receipt;
import io.gpuwire.proto.v1.TransferRequest;
import io.gpuwire.proto.v1.TransferResponse;
import io.gpuwire.proto.v1.Welcome;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.atomic.AtomicLong;

/** One Transfer stream. The session ends with it, unless it is a spare that never opened. */
final class Stripe implements Link.Peer<Stripe.Outgoing, InputStream> {
  /** A request that can be sent any number of times. The link's lock guards it. */
  static final class Outgoing {
    private UploadChunk lent;
    private byte[] bytes;

    private Outgoing(UploadChunk lent) {
      this.lent = lent;
    }

    private Outgoing(TransferRequest request) {
      this.bytes = request.toByteArray();
    }

    private void release() {
      if (lent != null) {
        bytes = lent.copy();
        lent = null;
      }
    }
  }

  private static final class Requests implements MethodDescriptor.Marshaller<Outgoing> {
    @Override
    public InputStream stream(Outgoing request) {
      return request.lent != null ? request.lent.again() : new ByteArrayInputStream(request.bytes);
    }

    @Override
    public Outgoing parse(InputStream message) {
      throw new UnsupportedOperationException("a client parses no requests");
    }
  }

  /** Leaves the decoding to DownloadChunk. */
  private static final class Responses implements MethodDescriptor.Marshaller<InputStream> {
    @Override
    public InputStream stream(InputStream message) {
      return message;
    }

    @Override
    public InputStream parse(InputStream message) {
      return message;
    }
  }

  private static final MethodDescriptor<Outgoing, InputStream> TRANSFER =
      Link.method("Transfer", new Requests(), new Responses());
  private static final Metadata.Key<String> TOKEN =
      Metadata.Key.of("gpuwire-session", Metadata.ASCII_STRING_MARSHALLER);
  private static final Metadata.Key<String> NUMBER =
      Metadata.Key.of("gpuwire-stripe", Metadata.ASCII_STRING_MARSHALLER);

  final Link<Outgoing, InputStream> link;

  private final CallStream calls;
  private final Downloads downloads;
  private final int number;

  /** So many requests are sure to get a receipt soon. */
  private final AtomicLong dueReceipt = new AtomicLong();

  /** Stripes count from 1. */
  Stripe(CallStream calls, Downloads downloads, int number, LinkThread thread) {
    this.calls = calls;
    this.downloads = downloads;
    this.number = number;
    this.link = new Link<>(calls.channels, TRANSFER, thread, this);
  }

  void send(UploadChunk chunk) {
    long count = link.send(new Outgoing(chunk));
    if (chunk.size >= Link.RECEIPT_COST) {
      dueReceipt.accumulateAndGet(count, Math::max);
    }
  }

  void send(TransferRequest request) {
    link.sendWhenReady(new Outgoing(request));
  }

  /**
   * Copies the chunks that may be sent again. With {@code patient}, most are waited for instead.
   */
  void release(boolean patient) {
    long due = patient ? dueReceipt.get() : 0;
    Waiting.pollThenNap(() -> link.isDoneWith(due));
    link.forEachUnconfirmed(Outgoing::release);
  }

  @Override
  public Metadata headers() {
    Welcome welcome = calls.welcomed().join();
    Metadata headers = new Metadata();
    headers.put(TOKEN, welcome.getToken());
    if (Link.canResume(welcome)) {
      headers.put(NUMBER, Integer.toString(number));
    }
    return headers;
  }

  @Override
  public Outgoing wrap(Receipt receipt, boolean first) {
    // The end of the Run stream is what ends the session.
    return new Outgoing(
        TransferRequest.newBuilder().setReceipt(receipt.toBuilder().clearLast()).build());
  }

  @Override
  public int sizeOf(InputStream response) {
    try {
      return response.available();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Receipt receive(InputStream response) {
    try {
      int tag = response.read();
      if (WireFormat.getTagFieldNumber(tag) == TransferResponse.RECEIPT_FIELD_NUMBER) {
        return Receipt.parseDelimitedFrom(response);
      }
      downloads.receive(DownloadChunk.read(tag, response));
    } catch (IOException e) {
      calls.lose(e.getMessage());
    }
    return null;
  }

  @Override
  public void onEnd(Status status) {
    if (number == 1 || link.hasOpened()) {
      calls.lose(Link.describe(status));
    }
  }
}
