package io.gpuwire.internal;

import java.io.Closeable;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;

/**
 * The socket by which this process and the worker wake each other. It never blocks, since an
 * interrupt closes a channel that does. Thread-safe, but only one thread may wait.
 */
final class Doorbell implements Closeable {
  private final SocketChannel socket;
  private final Selector selector;
  private final ByteBuffer heard = ByteBuffer.allocateDirect(256);
  private final ByteBuffer one = ByteBuffer.allocateDirect(1);

  /** Connects, and sends the greeting. */
  Doorbell(Path path, byte[] greeting) throws IOException {
    socket = SocketChannel.open(StandardProtocolFamily.UNIX);
    try {
      socket.configureBlocking(false);
      if (!socket.connect(UnixDomainSocketAddress.of(path))
          || socket.write(ByteBuffer.wrap(greeting)) != greeting.length) {
        throw new IOException("nobody answers the doorbell");
      }
      selector = Selector.open();
      socket.register(selector, SelectionKey.OP_READ);
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  /** If the socket is full, the worker has yet to hear an earlier ring. */
  void ring() {
    try {
      socket.write(one.duplicate());
    } catch (IOException e) {
      // The worker is gone, which the waiting thread finds out.
    }
  }

  /** Waits for a ring or {@link #endWait}, with 0 for no limit. False once the worker is gone. */
  boolean await(long millis) {
    try {
      Thread.interrupted(); // It would end every wait at once.
      selector.select(key -> {}, millis);
      return socket.read(heard.clear()) >= 0;
    } catch (IOException e) {
      return false;
    }
  }

  /** Ends the current wait, or else the next. */
  void endWait() {
    selector.wakeup();
  }

  @Override
  public void close() throws IOException {
    try (socket) {
      selector.close();
    }
  }
}
