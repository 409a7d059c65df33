package io.gpuwire.internal;

import io.gpuwire.proto.v1.CallStatus;
import io.gpuwire.proto.v1.Reply;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Follows one call from when it is issued until nothing more can be heard of it. The thread that
 * reads a response writes what it hears, and wakes the caller.
 */
final class Ticket {
  /** Null for a call that gets no reply. */
  private final Thread caller;

  /** Runs on the thread that hears of it, if the call fails after it has returned. */
  final Consumer<CallStatus> onDeferredFailure;

  // Set before the call is sent.
  volatile long sequence;
  long cost;
  long eagerBytes;

  volatile Reply reply;

  /** An upload may send the chunks that start below this offset. */
  volatile long credit;

  Ticket(boolean getsReply, Consumer<CallStatus> onDeferredFailure) {
    this.caller = getsReply ? Thread.currentThread() : null;
    this.onDeferredFailure = onDeferredFailure;
  }

  boolean getsReply() {
    return caller != null;
  }

  boolean hasFailed() {
    Reply known = reply;
    return known != null && known.getStatus().getCode() != 0;
  }

  void wake() {
    if (!Thread.currentThread().equals(caller)) {
      LockSupport.unpark(caller);
    }
  }
}
