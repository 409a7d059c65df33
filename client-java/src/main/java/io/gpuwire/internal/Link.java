package io.gpuwire.internal;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Context;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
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
  private static final int KEEPALIVE_SECONDS = 10;
  private static final int WINDOW_BYTES = 32 << 20;

  /** Completes once {@link #send} no longer buffers, or exceptionally if the stream ends first. */
  final CompletableFuture<Void> ready = new CompletableFuture<>();

  private final EventLoop loop;
  private final ManagedChannel channel;
  private final ClientCall<RequestT, ResponseT> call;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition hasRoom = lock.newCondition();
  private boolean closed; // Guarded by the lock.

  Link(
      InetSocketAddress address,
      MethodDescriptor<RequestT, ResponseT> method,
      EventLoopGroup threads) {
    loop = threads.next();
    channel =
        NettyChannelBuilder.forAddress(address)
            .usePlaintext()
            .eventLoopGroup(loop)
            .channelType(NioSocketChannel.class)
            .directExecutor()
            .disableRetry()
            .keepAliveTime(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
            .keepAliveTimeout(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
            .flowControlWindow(WINDOW_BYTES)
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .build();
    // The program's own gRPC context must not cancel the session.
    Context outer = Context.ROOT.attach();
    call = channel.newCall(method, CallOptions.DEFAULT);
    Context.ROOT.detach(outer);
  }

  /** Daemon threads that start when they are first needed, and serve every session. */
  static EventLoopGroup newThreads(String name) {
    return new MultiThreadIoEventLoopGroup(
        Math.min(4, Runtime.getRuntime().availableProcessors()),
        new DefaultThreadFactory(name, /* daemon= */ true),
        NioIoHandler.newFactory());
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

  /** Does nothing once the link is closed. */
  void send(RequestT request) {
    lock.lock();
    try {
      if (!closed) {
        call.sendMessage(request);
      }
    } finally {
      lock.unlock();
    }
  }

  /** Like {@link #send}, but first waits until the link would not have to buffer much. */
  void sendWhenReady(RequestT request) {
    lock.lock();
    try {
      while (!closed && !call.isReady()) {
        hasRoom.awaitUninterruptibly();
      }
      send(request);
    } finally {
      lock.unlock();
    }
  }

  private void signalRoom() {
    lock.lock();
    try {
      hasRoom.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** Runs a task on the link's own thread, at once if that is idle. */
  void execute(Runnable task) {
    loop.execute(task);
  }

  /** Ends the stream in good order, and drops the connection soon whatever the server does. */
  @SuppressWarnings("FutureReturnValueIgnored") // The shutdown cannot fail.
  void close() {
    loop.execute(this::finishSending);
    loop.schedule(channel::shutdownNow, 1, TimeUnit.SECONDS);
  }

  private void finishSending() {
    lock.lock();
    try {
      if (!closed) {
        closed = true;
        hasRoom.signalAll();
        call.halfClose();
        channel.shutdown();
      }
    } finally {
      lock.unlock();
    }
  }
}
