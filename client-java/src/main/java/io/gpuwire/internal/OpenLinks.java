package io.gpuwire.internal;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** Spares servers the wait for a JVM that has exited: its sessions would outlive it for a while. */
final class OpenLinks {
  private static final Set<Link<?, ?>> LINKS = ConcurrentHashMap.newKeySet();
  private static volatile boolean exiting;

  static {
    try {
      Runtime.getRuntime().addShutdownHook(new Thread(OpenLinks::exit, "gpuwire-exit"));
    } catch (IllegalStateException e) {
      exiting = true;
    }
  }

  private OpenLinks() {}

  static void add(Link<?, ?> link) {
    LINKS.add(link);
    if (exiting) {
      exit();
    }
  }

  static void remove(Link<?, ?> link) {
    LINKS.remove(link);
  }

  /** The links still work afterwards, since other hooks may make CUDA calls. */
  private static void exit() {
    exiting = true;
    CompletableFuture.allOf(
            LINKS.stream().map(Link::forgoResumption).toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, 1, TimeUnit.SECONDS)
        .join();
  }
}
