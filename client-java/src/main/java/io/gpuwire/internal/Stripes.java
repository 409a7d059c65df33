package io.gpuwire.internal;

import io.gpuwire.proto.v1.TransferRequest;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/**
 * A session's Transfer streams, each on a connection of its own, since one connection is only as
 * fast as one core. They end with the session, and the session with any that was in use.
 */
final class Stripes implements ChunkRoute {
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

  private static final int MOST = Math.min(6, Waiting.HALF_THE_CORES);
  private static final MethodDescriptor<InputStream, InputStream> TRANSFER =
      Link.method("Transfer", new RawBytes(), new RawBytes());
  private static final Metadata.Key<String> TOKEN =
      Metadata.Key.of("gpuwire-session", Metadata.ASCII_STRING_MARSHALLER);
  private static final LinkThread.Pool THREADS = new LinkThread.Pool("gpuwire-transfers", MOST);

  private final CallStream calls;
  private final Downloads downloads;
  private final List<Link<InputStream, InputStream>> links = new CopyOnWriteArrayList<>();

  Stripes(CallStream calls, Downloads downloads) {
    this.calls = calls;
    this.downloads = downloads;
  }

  @Override
  public int prepare(long chunks) throws Unreachable {
    int count = chunks > 1 ? MOST : 1;
    if (links.size() < count) {
      open(count);
    }
    try {
      // The server is known to be there, so it gets longer than at first.
      Waiting.forResult(
          links.get(0).ready,
          System.nanoTime() + Handshake.CONNECT_TIMEOUT.multipliedBy(5).toNanos());
    } catch (ExecutionException | TimeoutException e) {
      calls.lose("cannot open a connection for large copies: " + e);
    }
    calls.checkAlive();
    return count;
  }

  @Override
  public void send(UploadChunk chunk, long index) {
    Link<InputStream, InputStream> link = links.get((int) (index % links.size()));
    // Until a link is ready, gRPC would read the chunk only after this had returned.
    (link.hasOpened() ? link : links.get(0)).send(chunk);
  }

  @Override
  public void send(TransferRequest request) throws Unreachable {
    prepare(1);
    links.get(0).sendWhenReady(new ByteArrayInputStream(request.toByteArray()));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
  private synchronized void open(int count) {
    while (links.size() < count) {
      boolean first = links.isEmpty();
      Link<InputStream, InputStream> link = new Link<>(calls.channels, TRANSFER, THREADS.next());
      Metadata headers = new Metadata();
      headers.put(TOKEN, calls.welcomed().join().getToken());
      link.start(
          headers,
          this::receive,
          status -> {
            if (first || link.hasOpened()) {
              calls.lose(Link.describe(status));
            }
          });
      links.add(link);
      calls.ended.thenRun(link::close);
    }
  }

  private void receive(InputStream message) {
    try {
      downloads.receive(message);
    } catch (IOException e) {
      calls.lose(e.getMessage());
    }
  }
}
