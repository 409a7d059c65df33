package io.gpuwire.internal;

import io.gpuwire.proto.v1.Call;
import java.util.function.BooleanSupplier;

/** How calls get to the worker, and how a thread waits for what comes back. */
interface CallRoute {
  /** Takes the calls one at a time, in order. One that gets a reply leaves at once. */
  void send(Call.Builder call, Ticket ticket);

  /** Whoever makes the condition true must unpark the calling thread. */
  void await(BooleanSupplier condition);
}
