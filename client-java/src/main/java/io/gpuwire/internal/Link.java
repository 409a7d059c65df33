package io.gpuwire.internal;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;

/**
 * One gRPC stream on a connection of its own. Thread-safe. Responses are handled on a shared daemon
 * thread, which must never wait.
 */
final class Link<RequestT, ResponseT> {
  /** Completes once {@link #send} no longer buffers, or exceptionally if the stream ends first. */
  final CompletableFuture<Void> ready = new CompletableFuture<>();

  final LinkThread thread;

  private final ManagedChannel channel;
  private final ClientCall<RequestT, ResponseT> call;
  private final ReentrantLock sending = new ReentrantLock();
  private volatile boolean closed;

  /** Apart from the other lock, or the link's thread would wait while a sender copies a chunk. */
  private final ReentrantLock room = new ReentrantLock();

  private final Condition hasRoom = room.newCondition();

  Link(Channels channels, MethodDescriptor<RequestT, ResponseT> method, LinkThread thread) {
    this.thread = thread;
    channel = channels.open(thread.loop);
    // The program's own gRPC context must not cancel the session.
    Context outer = Context.ROOT.attach();
    call = channel.newCall(method, CallOptions.DEFAULT);
    Context.ROOT.detach(outer);
  }

  /** Describes a bidirectional method of SessionService. */
  static <RequestT, ResponseT> MethodDescriptor<RequestT, ResponseT> method(
      String name,
      MethodDescriptor.Marshaller<RequestT> requests,
      MethodDescriptor.Marshaller<ResponseT> responses) {
    return MethodDescriptor.newBuilder(requests, responses)
        .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
        .setFullMethodName("gpuwire.v1.SessionService/" + name)
        .build();
  }

  /** Says why a stream ended, in one line. */
  static String describe(Status status) {
    String why =
        status.getCause() != null && status.getCause().getMessage() != null
            ? status.getCause().getMessage()
            : status.getDescription();
    return why == null
        ? "the server ended the stream with " + status.getCode()
        : why.replace('\n', ' ');
  }

  /** If {@code onResponse} throws, the stream ends with that cause. */
  void start(Metadata headers, Consumer<ResponseT> onResponse, Consumer<Status> onEnd) {
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onReady() {
            ready.complete(null);
            signalRoom();
          }

          @Override
          public void onMessage(ResponseT response) {
            onResponse.accept(response);
            call.request(1);
          }

          @Override
          public void onClose(Status status, Metadata trailers) {
            ready.completeExceptionally(status.asException());
            onEnd.accept(status);
          }
        },
        headers);
    call.request(1);
  }

  /** Whether it is ready, or has been. */
  boolean hasOpened() {
    return ready.isDone() && !ready.isCompletedExceptionally();
  }

  /** Does nothing once the link is closed. */
  void send(RequestT request) {
    sending.lock();
    try {
      if (!closed) {
        call.sendMessage(request);
      }
    } finally {
      sending.unlock();
    }
  }

  /** Like {@link #send}, but first waits until the link would not have to buffer much. */
  void sendWhenReady(RequestT request) {
    room.lock();
    try {
      while (!closed && !call.isReady()) {
        hasRoom.awaitUninterruptibly();
      }
    } finally {
      room.unlock();
    }
    send(request);
  }

  private void signalRoom() {
    room.lock();
    try {
      hasRoom.signalAll();
    } finally {
      room.unlock();
    }
  }

  /** Ends the stream in good order, and drops the connection soon whatever the server does. */
  @SuppressWarnings("FutureReturnValueIgnored") // The shutdown cannot fail.
  void close() {
    thread.loop.execute(this::finishSending);
    thread.loop.schedule(channel::shutdownNow, 1, TimeUnit.SECONDS);
  }

  private void finishSending() {
    sending.lock();
    try {
      if (!closed) {
        closed = true;
        call.halfClose();
        channel.shutdown();
      }
    } finally {
      sending.unlock();
    }
    signalRoom();
  }
}
