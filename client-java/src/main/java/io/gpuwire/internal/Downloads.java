package io.gpuwire.internal;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** The downloads whose chunks are on their way, in any order and on any thread. Thread-safe. */
final class Downloads {
  /** Once it is closed, no chunk lands in its target. */
  final class Download implements AutoCloseable {
    private final Ticket ticket;
    private final Bulk target;
    private final ReadWriteLock landing = new ReentrantReadWriteLock();
    private boolean over; // Guarded by landing.

    /** The sizes of the chunks beyond the first gap, by offset. Guarded by this. */
    private final Map<Long, Long> ahead = new HashMap<>();

    private volatile long prefix;

    private Download(Ticket ticket, Bulk target) {
      this.ticket = ticket;
      this.target = target;
    }

    /** Every byte below this has arrived. The ticket is woken when it grows. */
    long prefix() {
      return prefix;
    }

    @Override
    public void close() {
      open.remove(this);
      landing.writeLock().lock();
      try {
        over = true;
      } finally {
        landing.writeLock().unlock();
      }
    }

    private void store(DownloadChunk chunk) throws IOException {
      landing.readLock().lock();
      try {
        if (!over) {
          chunk.storeIn(target);
          count(chunk);
        }
      } finally {
        landing.readLock().unlock();
      }
    }

    private synchronized void count(DownloadChunk chunk) {
      ahead.put(chunk.offset(), chunk.size());
      long end = prefix;
      for (Long size = ahead.remove(end); size != null; size = ahead.remove(end)) {
        end += size;
      }
      if (end != prefix) {
        prefix = end;
        ticket.wake();
      }
    }
  }

  private final Queue<Download> open = new ConcurrentLinkedQueue<>();

  /** Before its call is issued. */
  Download expect(Ticket ticket, Bulk target) {
    Download download = new Download(ticket, target);
    open.add(download);
    return download;
  }

  /** Takes an encoded TransferResponse. One that nobody expects is dropped. */
  void receive(InputStream message) throws IOException {
    receive(DownloadChunk.read(message.read(), message));
  }

  void receive(DownloadChunk chunk) throws IOException {
    for (Download download : open) {
      if (chunk.call() != 0 && download.ticket.sequence == chunk.call()) {
        download.store(chunk);
      }
    }
  }

  void wakeAll() {
    open.forEach(download -> download.ticket.wake());
  }
}
