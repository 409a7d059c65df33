package io.gpuwire.internal;

import io.gpuwire.proto.v1.TransferRequest;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A session's Transfer streams, each on a connection of its own, since one connection is only as
 * fast as one core. They end with the session.
 */
final class Stripes implements ChunkRoute {
  private static final int MOST = Math.min(6, Waiting.HALF_THE_CORES);
  private static final LinkThread.Pool THREADS = new LinkThread.Pool("gpuwire-transfers", MOST);

  /** Beyond this, a round trip costs an upload less than a copy of its last chunks. */
  private static final long MOST_COPIED_BYTES = 4 << 20;

  private final CallStream calls;
  private final Downloads downloads;
  private final List<Stripe> stripes = new CopyOnWriteArrayList<>();

  Stripes(CallStream calls, Downloads downloads) {
    this.calls = calls;
    this.downloads = downloads;
  }

  @Override
  public int prepare(long chunks) throws Unreachable {
    int count = chunks > 1 ? MOST : 1;
    if (stripes.size() < count) {
      open(count);
    }
    try {
      // The server is known to be there, so it gets longer than at first.
      long patience =
          Handshake.CONNECT_TIMEOUT.multipliedBy(5).toNanos()
              + TimeUnit.MILLISECONDS.toNanos(calls.limits().getGraceMs());
      Waiting.forResult(stripes.get(0).link.ready, System.nanoTime() + patience);
    } catch (ExecutionException | TimeoutException e) {
      calls.lose("cannot open a connection for large copies: " + e);
    }
    calls.checkAlive();
    return count;
  }

  @Override
  public void send(UploadChunk chunk, long index) {
    Stripe stripe = stripes.get((int) (index % stripes.size()));
    // Until a link is ready, gRPC would read the chunk at some later time.
    (stripe.link.hasOpened() ? stripe : stripes.get(0)).send(chunk);
  }

  @Override
  public void send(TransferRequest request) throws Unreachable {
    prepare(1);
    stripes.get(0).send(request);
  }

  @Override
  public void release(long size) {
    stripes.forEach(stripe -> stripe.release(size > MOST_COPIED_BYTES));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing cannot fail.
  private synchronized void open(int count) {
    while (stripes.size() < count) {
      Stripe stripe = new Stripe(calls, downloads, stripes.size() + 1, THREADS.next());
      stripe.link.begin(calls.welcomed().join());
      stripe.link.start();
      stripes.add(stripe);
      calls.ended.thenRun(stripe.link::close);
    }
  }
}
