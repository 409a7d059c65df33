package io.gpuwire.internal;

import io.gpuwire.internal.Downloads.Download;
import io.gpuwire.proto.v1.Call;
import io.gpuwire.proto.v1.Reply;
import io.gpuwire.proto.v1.TransferRequest;
import java.util.function.BooleanSupplier;

/** Carries the bytes of large copies beside the calls: in a window, or in chunks. Thread-safe. */
final class Transfers {
  /** How many chunks the worker sends beyond a download's credit. */
  private static final int CHUNKS_AHEAD = 16;

  private static final long SMALLEST_CHUNK = 256 << 10;

  private final CallStream calls;
  private final Downloads downloads;
  private final ChunkRoute route;
  private final long chunkBytes;

  /** Null over gRPC. */
  private final Windows windows;

  @SuppressWarnings("FutureReturnValueIgnored") // Waking cannot fail.
  Transfers(CallStream calls) {
    Rings rings = calls.rings();
    this.calls = calls;
    this.downloads = rings == null ? new Downloads() : rings.downloads;
    this.route = rings == null ? new Stripes(calls, downloads) : rings;
    this.windows = rings == null ? null : new Windows(calls, rings);
    this.chunkBytes = calls.limits().getChunkBytes();
    calls.ended.thenRun(downloads::wakeAll);
  }

  /** Issues the call. Returns once it has sent the last byte, or the call has its reply. */
  void upload(Call.Builder call, Ticket ticket, Bulk source) throws Unreachable {
    if (windows != null && windows.copy(call, ticket, source)) {
      return;
    }
    long step = calls.limits().getChunkStep();
    int threads = route.prepare(chunksOf(source, step > 0 ? SMALLEST_CHUNK : chunkBytes));
    // A small upload is cut finer, so that every connection has a part of it.
    long share = Math.max(SMALLEST_CHUNK, source.size / threads);
    long cut = step > 0 ? Math.min(chunkBytes, (share + step - 1) / step * step) : chunkBytes;
    calls.issue(call, ticket, source.size);
    Crew.run(calls, threads, chunksOf(source, cut), index -> sendChunk(ticket, source, index, cut));
    route.release(source.size);
    if (ticket.reply == null) {
      calls.checkAlive();
    }
  }

  /** Issues the call. Returns once it has its reply and, after success, every byte. */
  Reply download(Call.Builder call, Ticket ticket, Bulk target) throws Unreachable {
    if (windows == null || !windows.copy(call, ticket, target)) {
      route.prepare(chunksOf(target, chunkBytes));
      try (Download download = downloads.expect(ticket, target)) {
        calls.issue(call, ticket, 0);
        awaitChunks(download, ticket, target.size);
      }
    }
    return calls.awaitReply(ticket);
  }

  /** Sends a request that belongs to no call. */
  void sendApart(TransferRequest request) throws Unreachable {
    route.send(request);
  }

  private static long chunksOf(Bulk bulk, long cut) {
    return (bulk.size - 1) / cut + 1;
  }

  private boolean sendChunk(Ticket ticket, Bulk source, long index, long cut) {
    long offset = index * cut;
    BooleanSupplier over = () -> ticket.reply != null || calls.ended.isDone();
    Waiting.napUntil(
        () -> offset < ticket.eagerBytes || offset < ticket.credit || over.getAsBoolean());
    if (over.getAsBoolean()) {
      return false;
    }
    int size = (int) Math.min(cut, source.size - offset);
    route.send(new UploadChunk(ticket.sequence, source, offset, size), index);
    return true;
  }

  private void awaitChunks(Download download, Ticket ticket, long size) throws Unreachable {
    long credit = 0;
    while (true) {
      long wanted = credit + CHUNKS_AHEAD * chunkBytes < size ? credit + 1 : size;
      Waiting.parkUntil(
          () -> download.prefix() >= wanted || ticket.hasFailed() || calls.ended.isDone());
      credit = download.prefix();
      if (credit >= size || ticket.hasFailed()) {
        return;
      }
      calls.checkAlive();
      route.send(TransferRequest.newBuilder().setCall(ticket.sequence).setOffset(credit).build());
    }
  }
}
