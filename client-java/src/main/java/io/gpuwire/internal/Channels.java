package io.gpuwire.internal;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ForwardingClientCall.SimpleForwardingClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.util.concurrent.TimeUnit;

/** Makes the channels to one server, each with a connection of its own. Thread-safe. */
final class Channels {
  private static final int KEEPALIVE_SECONDS = 10;
  private static final int WINDOW_BYTES = 32 << 20;
  private static final int MAX_READ_BYTES = 512 << 10;

  /** No frame and no write is larger than this lets it be, which by default is 64 KiB. */
  private static final WriteBufferWaterMark WRITES = new WriteBufferWaterMark(2 << 20, 4 << 20);

  /** gRPC's own pool gives a chunk's buffer back to the system, and then faults it in again. */
  private static final ByteBufAllocator BUFFERS =
      new AdaptiveByteBufAllocator(/* preferDirect= */ true);

  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  /** gRPC's own is in its stub library, which the jar does without. */
  private record Bearer(String token) implements ClientInterceptor {
    @Override
    public <RequestT, ResponseT> ClientCall<RequestT, ResponseT> interceptCall(
        MethodDescriptor<RequestT, ResponseT> method, CallOptions options, Channel next) {
      return new SimpleForwardingClientCall<>(next.newCall(method, options)) {
        @Override
        public void start(Listener<ResponseT> listener, Metadata headers) {
          headers.discardAll(AUTHORIZATION);
          headers.put(AUTHORIZATION, "Bearer " + token);
          super.start(listener, headers);
        }
      };
    }
  }

  private final SocketAddress address;
  private final Credentials credentials;

  Channels(SocketAddress address, Credentials credentials) {
    this.address = address;
    this.credentials = credentials;
  }

  ManagedChannel open(EventLoop loop) {
    NettyChannelBuilder builder = NettyChannelBuilder.forAddress(address);
    if (address instanceof UnixDomainSocketAddress) {
      builder
          .channelType(NioDomainSocketChannel.class, UnixDomainSocketAddress.class)
          .overrideAuthority("localhost")
          .withOption(ChannelOption.SO_KEEPALIVE, null); // It has none, and netty would warn.
    } else {
      builder.channelType(NioSocketChannel.class);
    }
    Credentials.Loaded now = credentials.current();
    if (now.tls() == null) {
      builder.usePlaintext();
    } else {
      builder.sslContext(now.tls());
    }
    if (!credentials.serverName.isEmpty()) {
      builder.overrideAuthority(credentials.serverName);
    }
    if (!now.token().isEmpty()) {
      builder.intercept(new Bearer(now.token()));
    }
    return builder
        .eventLoopGroup(loop)
        .withOption(ChannelOption.ALLOCATOR, BUFFERS)
        .withOption(
            ChannelOption.RECVBUF_ALLOCATOR,
            new AdaptiveRecvByteBufAllocator(64, 2048, MAX_READ_BYTES))
        .withOption(ChannelOption.WRITE_BUFFER_WATER_MARK, WRITES)
        .directExecutor()
        .disableRetry()
        .keepAliveTime(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
        .keepAliveTimeout(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
        .flowControlWindow(WINDOW_BYTES)
        .maxInboundMessageSize(Integer.MAX_VALUE)
        .build();
  }
}
