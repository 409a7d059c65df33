package io.gpuwire.internal;

import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.netty.buffer.AdaptiveByteBufAllocator;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetSocketAddress;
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

  private final InetSocketAddress address;

  Channels(InetSocketAddress address) {
    this.address = address;
  }

  ManagedChannel open(EventLoop loop) {
    return NettyChannelBuilder.forAddress(address)
        .usePlaintext()
        .eventLoopGroup(loop)
        .channelType(NioSocketChannel.class)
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
