package io.gpuwire.internal;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.gpuwire.proto.v1.TransferRequest;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;

/**
 * What a session's streams have yet to reach: callbacks, and copies of pinned memory. One thread
 * runs the callbacks and sends the uploads, in the order in which they are reached. Thread-safe.
 */
final class Stops {
  /** Has a callback, which gets a cudaError, or else a copy and its region. */
  record Stop(IntConsumer callback, Bulk copy, HostRegion region) {
    boolean downloads() {
      return copy != null && copy.isDownload;
    }
  }

  /** A graph may reach one at any time, so they count as outstanding callbacks. */
  final HostFunctions functions = new HostFunctions();

  private final Connection connection;
  private final Map<Long, Stop> pending = new ConcurrentSkipListMap<>();
  private final AtomicInteger count = new AtomicInteger();
  private final AtomicInteger callbacks = new AtomicInteger();
  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("gpuwire-callbacks", /* daemon= */ true));

  Stops(Connection connection) {
    this.connection = connection;
  }

  boolean isEmpty() {
    return count.get() == 0 && functions.isEmpty();
  }

  boolean hasCallbacks() {
    return callbacks.get() != 0 || !functions.isEmpty();
  }

  /** Gives the number for the call's {@code stop}. */
  long add(Stop stop) {
    long id = Handles.newId();
    count(stop, 1);
    pending.put(id, stop);
    return id;
  }

  /** Its call has been refused. */
  void remove(long id) {
    count(pending.remove(id), -1);
  }

  /** Takes part of a download. */
  void store(long id, long offset, ByteString data) {
    Stop stop = pending.get(id);
    if (stop == null) {
      return;
    }
    if (!stop.downloads() || offset < 0 || data.size() > stop.copy().size - offset) {
      throw new IllegalArgumentException("the server sent bytes that belong to no download");
    }
    stop.copy().move(offset, data.asReadOnlyByteBuffer().slice());
  }

  /** Never waits. An unknown stop is resumed too: its call may have failed half-way. */
  void reach(long id, int status) {
    Stop stop = pending.remove(id);
    if (stop != null && stop.downloads()) {
      count(stop, -1);
    } else {
      thread.execute(() -> run(id, stop, status));
    }
  }

  /** A graph has reached a host node. Never waits. */
  void reachFunction(long id, long number) {
    HostFunctions.Entry entry = functions.find(number);
    Stop stop =
        entry == null ? null : new Stop(status -> entry.call.accept(entry.userData), null, null);
    count(stop, 1);
    thread.execute(() -> run(id, stop, 0));
  }

  void failAll(int status) {
    pending.keySet().forEach(id -> reach(id, status));
  }

  private void count(Stop stop, int change) {
    if (stop == null) {
      return;
    }
    if (stop.callback() != null) {
      callbacks.addAndGet(change);
    } else {
      (stop.downloads() ? stop.region().downloads : stop.region().uploads).addAndGet(change);
    }
    count.addAndGet(change);
  }

  private void run(long id, Stop stop, int status) {
    if (stop != null && stop.callback() != null) {
      connection.regions.markSynchronised();
      ThreadState.current().runsCallbacks = true;
      runUserCode(() -> stop.callback().accept(status));
    }
    if (stop != null && status == 0) {
      if (stop.callback() != null) {
        connection.regions.sendAll(connection::sendDifference);
      } else {
        upload(id, stop.copy());
      }
    }
    count(stop, -1);
    connection.sendApart(TransferRequest.newBuilder().setResume(id));
  }

  /** Prints and drops what it throws. */
  @SuppressWarnings("CatchAndPrintStackTrace") // JCuda's behaviour.
  static void runUserCode(Runnable callback) {
    try {
      callback.run();
    } catch (Throwable e) {
      e.printStackTrace();
    }
  }

  private void upload(long id, Bulk copy) {
    for (long offset = 0; offset < copy.size; offset += Shadow.MAX_PATCH_BYTES) {
      byte[] data = new byte[(int) Math.min(Shadow.MAX_PATCH_BYTES, copy.size - offset)];
      copy.move(offset, data, 0, data.length);
      connection.sendPatch(id, offset, UnsafeByteOperations.unsafeWrap(data));
    }
  }
}
