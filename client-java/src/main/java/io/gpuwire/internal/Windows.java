package io.gpuwire.internal;

import static io.gpuwire.internal.SessionFile.LONGS;

import io.gpuwire.proto.v1.Call;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/**
 * The parts of a session's file that large copies pass through (docs/same-host.md). Thread-safe.
 */
final class Windows {
  private static final int PIECE_BYTES = 512 << 10;
  private static final int SLOTS = 16;
  private static final int SLOTS_START = 64 << 10;
  static final int BYTES = SLOTS_START + SLOTS * PIECE_BYTES;

  // A slot's two numbers.
  private static final int NUMBERS_BYTES = 128;
  private static final int PRODUCED = 0;
  private static final int CONSUMED = 64;

  private static final int THREADS = Math.min(8, Waiting.HALF_THE_CORES);

  /** How long a copy waits for the worker to finish with a window, before it takes the rings. */
  private static final long PATIENCE_NANOS = 1_000_000;

  private final class Window {
    final int number;
    final ByteBuffer memory;
    final AtomicBoolean held = new AtomicBoolean();

    /** The call that had it last. The worker uses the window until that has its reply. */
    volatile Ticket last;

    Window(int number) {
      this.number = number;
      this.memory = rings.file.window(number);
    }

    boolean tryTake() {
      if (held.get() || !held.compareAndSet(false, true)) {
        return false;
      }
      boolean free = last == null || last.reply != null;
      held.set(free);
      return free;
    }

    /** False if the copy is over. */
    boolean move(long piece, Ticket ticket, Bulk bulk) {
      int slot = (int) (piece % SLOTS);
      int theirs = slot * NUMBERS_BYTES + (bulk.isDownload ? PRODUCED : CONSUMED);
      int ours = slot * NUMBERS_BYTES + (bulk.isDownload ? CONSUMED : PRODUCED);
      long needed = piece + 1 - (bulk.isDownload ? 0 : SLOTS);
      BooleanSupplier ready = () -> (long) LONGS.getAcquire(memory, theirs) >= needed;
      BooleanSupplier over =
          () ->
              calls.ended.isDone() || (bulk.isDownload ? ticket.hasFailed() : ticket.reply != null);
      Waiting.pollThenNap(() -> ready.getAsBoolean() || over.getAsBoolean());
      if (over.getAsBoolean()) {
        return false;
      }
      long offset = piece * PIECE_BYTES;
      int size = (int) Math.min(PIECE_BYTES, bulk.size - offset);
      bulk.move(offset, memory.slice(SLOTS_START + slot * PIECE_BYTES, size));
      LONGS.setVolatile(memory, ours, piece + 1);
      return true;
    }
  }

  private final CallStream calls;
  private final Rings rings;
  private final List<Window> windows;

  Windows(CallStream calls, Rings rings) {
    this.calls = calls;
    this.rings = rings;
    this.windows = List.of(new Window(1), new Window(2));
  }

  /**
   * Issues the call, and moves its bytes until all have moved or it has failed. False, with nothing
   * done, if no window is free.
   */
  boolean copy(Call.Builder call, Ticket ticket, Bulk bulk) throws Unreachable {
    Window window = take();
    if (window == null) {
      return false;
    }
    if (!rings.file.enter()) {
      throw calls.ended.join();
    }
    try {
      for (int slot = 0; slot < SLOTS; slot++) {
        LONGS.setRelease(window.memory, slot * NUMBERS_BYTES + PRODUCED, 0L);
        LONGS.setRelease(window.memory, slot * NUMBERS_BYTES + CONSUMED, 0L);
      }
      window.last = ticket;
      calls.issue(call.setWindow(window.number), ticket, 0);
      long pieces = (bulk.size - 1) / PIECE_BYTES + 1;
      if (!Crew.run(calls, THREADS, pieces, piece -> window.move(piece, ticket, bulk))
          && !ticket.hasFailed()) {
        calls.checkAlive();
      }
      return true;
    } finally {
      window.held.set(false);
      rings.file.leave();
    }
  }

  /** Null if none is free. */
  private Window take() {
    Window[] taken = {null};
    BooleanSupplier found =
        () -> {
          for (int i = 0; taken[0] == null && i < windows.size(); i++) {
            taken[0] = windows.get(i).tryTake() ? windows.get(i) : null;
          }
          return taken[0] != null;
        };
    if (!found.getAsBoolean()) {
      rings.poll(found, PATIENCE_NANOS);
    }
    return taken[0];
  }
}
