package io.gpuwire.internal;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Something that happens at most once to each of a session's connections, and who wants to hear of
 * it. Thread-safe. Each listener runs on a new thread, where it may make calls or close the
 * session.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The listener's thread reports what it throws.
public final class News<T> {
  private final List<Consumer<T>> listeners = new ArrayList<>();
  private CompletableFuture<T> source = new CompletableFuture<>();

  News() {}

  /** It also hears of what has happened to the current connection already. */
  public synchronized void listen(Consumer<T> listener) {
    listeners.add(listener);
    subscribe(listener);
  }

  synchronized void follow(CompletableFuture<T> next) {
    source = next;
    listeners.forEach(this::subscribe);
  }

  private void subscribe(Consumer<T> listener) {
    source.thenAccept(news -> new Thread(() -> listener.accept(news), "gpuwire-listener").start());
  }
}
