package io.gpuwire.internal;

import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.Reply;
import io.gpuwire.proto.v1.TransferRequest;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.netty.channel.EventLoopGroup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * A session's Transfer stream, which carries the chunks of large copies beside the calls. It ends
 * with the session, and the session with it. Thread-safe.
 */
final class Transfers {
  /** Leaves the encoding to UploadChunk and DownloadChunk. */
  private static final class RawBytes implements MethodDescriptor.Marshaller<InputStream> {
    @Override
    public InputStream stream(InputStream message) {
      return message;
    }

    @Override
    public InputStream parse(InputStream message) {
      return message;
    }
  }

  /** A download in progress. Its monitor keeps chunks from landing after the call has returned. */
  private static final class Download {
    final Ticket ticket;
    final Bulk target;
    volatile long received;
    private boolean over;

    Download(Ticket ticket, Bulk target) {
      this.ticket = ticket;
      this.target = target;
    }

    synchronized void store(DownloadChunk chunk, byte[] staging) throws IOException {
      if (!over) {
        chunk.storeIn(target, staging);
        received += chunk.size();
      }
    }

    synchronized void finish() {
      over = true;
    }
  }

  private static final MethodDescriptor<InputStream, InputStream> TRANSFER =
      Link.method("Transfer", new RawBytes(), new RawBytes());
  private static final Metadata.Key<String> TOKEN =
      Metadata.Key.of("gpuwire-session", Metadata.ASCII_STRING_MARSHALLER);
  private static final EventLoopGroup THREADS = Link.newThreads("gpuwire-transfers");

  private final CallStream calls;
  private final Link<InputStream, InputStream> link;
  private final Queue<Download> downloads = new ConcurrentLinkedQueue<>();
  private final byte[] staging = new byte[64 << 10]; // Only for the link's thread.

  /** Starts to connect. */
  @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
  Transfers(CallStream calls) {
    this.calls = calls;
    this.link = new Link<>(calls.address, TRANSFER, THREADS);
    Metadata headers = new Metadata();
    headers.put(TOKEN, calls.welcomed().join().getToken());
    link.start(headers, this::receive, status -> calls.lose(Link.describe(status)));
    calls.ended.thenRun(this::close);
  }

  /** Issues the call. Returns once it has sent the last chunk, or the call has its reply. */
  void upload(Call.Builder call, Ticket ticket, Bulk source) throws Unreachable {
    // Until the link is ready, gRPC would read a chunk only after this had returned.
    awaitLink();
    calls.issue(call, ticket, source.size);
    long chunkBytes = calls.limits().getChunkBytes();
    for (long next = 0; next < source.size; next += chunkBytes) {
      long offset = next;
      calls.awaitReplyOr(ticket, () -> offset < ticket.eagerBytes || offset < ticket.credit);
      if (ticket.reply != null) {
        return;
      }
      link.send(
          new UploadChunk(
              ticket.sequence, source, offset, (int) Math.min(chunkBytes, source.size - offset)));
    }
  }

  /** Issues the call. Returns once it has its reply and, after success, every byte. */
  Reply download(Call.Builder call, Ticket ticket, Bulk target) throws Unreachable {
    awaitLink();
    Download download = new Download(ticket, target);
    downloads.add(download);
    try {
      calls.issue(call, ticket, 0);
      Reply reply = calls.awaitReply(ticket);
      if (reply.getStatus().getCode() == 0) {
        Waiting.until(() -> download.received >= target.size || calls.ended.isDone());
        if (download.received < target.size) {
          calls.checkAlive();
        }
      }
      return reply;
    } finally {
      downloads.remove(download);
      download.finish();
    }
  }

  /** Sends a request that belongs to no call. */
  void sendApart(TransferRequest request) throws Unreachable {
    awaitLink();
    link.sendWhenReady(new ByteArrayInputStream(request.toByteArray()));
  }

  private void awaitLink() throws Unreachable {
    try {
      // The server is known to be there, so it gets longer than at first.
      Waiting.forResult(
          link.ready, System.nanoTime() + Handshake.CONNECT_TIMEOUT.multipliedBy(5).toNanos());
    } catch (ExecutionException | TimeoutException e) {
      calls.lose("cannot open a connection for large copies: " + e);
    }
    calls.checkAlive();
  }

  private void receive(InputStream message) {
    try {
      DownloadChunk chunk = DownloadChunk.read(message);
      for (Download download : downloads) {
        if (download.ticket.sequence == chunk.call()) {
          download.store(chunk, staging);
          acknowledge(download);
          return;
        }
      }
    } catch (IOException e) {
      calls.lose(e.getMessage());
    }
  }

  /** One stream delivers chunks in order, so their total is also the offset of the next. */
  private void acknowledge(Download download) {
    if (download.received >= download.target.size) {
      download.ticket.wake();
      return;
    }
    TransferRequest credit =
        TransferRequest.newBuilder()
            .setCall(download.ticket.sequence)
            .setOffset(download.received)
            .build();
    link.send(new ByteArrayInputStream(credit.toByteArray()));
  }

  private void close() {
    downloads.forEach(download -> download.ticket.wake());
    link.close();
  }
}
