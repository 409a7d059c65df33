package io.gpuwire.internal;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One gRPC stream of a link, and the channel that it owns. One thread at a time may send. */
final class Attempt<RequestT, ResponseT> {
  private final ManagedChannel channel;
  private final ClientCall<RequestT, ResponseT> call;
  private volatile long heardAt = System.nanoTime();
  private volatile boolean over;
  private volatile boolean cancelled;

  Attempt(ManagedChannel channel, MethodDescriptor<RequestT, ResponseT> method) {
    this.channel = channel;
    // The program's own gRPC context must not cancel the session.
    Context outer = Context.ROOT.attach();
    call = channel.newCall(method, CallOptions.DEFAULT);
    Context.ROOT.detach(outer);
  }

  /** If {@code onResponse} throws, the stream ends with that cause. */
  void start(
      Metadata headers, Runnable onReady, Consumer<ResponseT> onResponse, Consumer<Status> onEnd) {
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onReady() {
            onReady.run();
          }

          @Override
          public void onMessage(ResponseT response) {
            heardAt = System.nanoTime();
            onResponse.accept(response);
            call.request(1);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            over = true;
            channel.shutdownNow();
            onEnd.accept(cancelled ? Status.UNAVAILABLE.withDescription("no answer") : status);
          }
        },
        headers);
    call.request(1);
  }

  /** When it started, or had its last response. */
  long heardAt() {
    return heardAt;
  }

  boolean isReady() {
    return call.isReady();
  }

  void send(RequestT request) {
    if (!over) {
      call.sendMessage(request);
    }
  }

  /** The one request of a unary method. */
  void sendOnly(RequestT request) {
    call.sendMessage(request);
    call.halfClose();
  }

  /** The stream ends as a broken one does. */
  void cancel() {
    cancelled = true;
    channel.shutdownNow();
  }

  /** Ends the stream in good order, and drops the connection soon whatever the server does. */
  @SuppressWarnings("FutureReturnValueIgnored") // The shutdown cannot fail.
  void finish(ScheduledExecutorService timer) {
    if (!over) {
      over = true;
      call.halfClose();
      channel.shutdown();
      timer.schedule(channel::shutdownNow, 1, TimeUnit.SECONDS);
    }
  }
}
