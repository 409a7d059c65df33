package io.gpuwire.internal;

import io.gpuwire.proto.v1.Feature;
import io.gpuwire.proto.v1.Hello;
import io.gpuwire.proto.v1.Welcome;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Opens a session on a server, or says why it cannot. */
final class Handshake {
  private static final int VERSION = 1;

  /** For a gRPC server to answer at all. */
  static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(4);

  /** For one that has answered to start a worker, which may have to wake a GPU. */
  private static final Duration WELCOME_TIMEOUT = Duration.ofSeconds(60);

  private static final int SLICES = 20;

  private Handshake() {}

  static CallStream open(Settings settings, Channels channels) throws Unreachable {
    long start = System.nanoTime();
    long deadline = start + CONNECT_TIMEOUT.toNanos();
    CallStream stream = new CallStream(settings.server(), channels);
    try {
      Hello.Builder hello =
          Hello.newBuilder()
              .setMinVersion(VERSION)
              .setMaxVersion(VERSION)
              .addFeatures(Feature.FEATURE_RESUMPTION)
              .setGpus(settings.gpus())
              .setClient("gpuwire-jcuda 0.1.0");
      boolean triesSharedMemory = !settings.transport().equals("grpc");
      if (triesSharedMemory && SameHost.IS_POSSIBLE) {
        hello.addFeatures(Feature.FEATURE_SHARED_MEMORY);
      }
      stream.start(hello.build());
      allowForSlowStart(stream);
      await(settings, stream.connected(), deadline);
      check(settings, await(settings, stream.welcomed(), start + WELCOME_TIMEOUT.toNanos()));
      if (triesSharedMemory) {
        trySharedMemory(settings, stream);
      }
      stream.endWithJvm();
      return stream;
    } catch (Unreachable e) {
      stream.close(e.getMessage());
      throw e;
    }
  }

  private static void trySharedMemory(Settings settings, CallStream stream) throws Unreachable {
    long deadline = System.nanoTime() + WELCOME_TIMEOUT.toNanos();
    try {
      stream.moveTo(
          SameHost.join(
              stream,
              settings.shmDir(),
              request -> await(settings, stream.ask(request), deadline)));
    } catch (IOException e) {
      if (settings.transport().equals("shm")) {
        throw Settings.bad(
            "transport",
            "shm",
            "there is no shared memory with " + settings.server() + ": " + e.getMessage());
      }
    }
  }

  /**
   * On a busy machine, loading gRPC's classes can take all of the timeout. So the server gets half
   * of it in any case, counted only while the link's thread has nothing else to do.
   */
  private static void allowForSlowStart(CallStream stream) {
    long slice = CONNECT_TIMEOUT.toNanos() / 2 / SLICES;
    for (int i = 0; i < SLICES; i++) {
      stream.idle().join();
      try {
        Waiting.forResult(stream.connected(), System.nanoTime() + slice);
        return;
      } catch (ExecutionException e) {
        return; // The caller reports it.
      } catch (TimeoutException e) {
        // Another slice.
      }
    }
  }

  private static <T> T await(Settings settings, CompletableFuture<T> future, long deadline)
      throws Unreachable {
    try {
      return Waiting.forResult(future, deadline);
    } catch (ExecutionException e) {
      throw Refusals.explain(settings, Status.fromThrowable(e.getCause()));
    } catch (TimeoutException e) {
      throw Refusals.noAnswer(settings, "no answer");
    }
  }

  private static void check(Settings settings, Welcome welcome) throws Unreachable {
    if (welcome.getVersion() != VERSION) {
      throw Refusals.noAnswer(
          settings,
          "the server chose protocol version "
              + welcome.getVersion()
              + ", but this client speaks "
              + VERSION);
    }
    if (welcome.getLimits().getCallWindowBytes() <= 0 || welcome.getLimits().getChunkBytes() <= 0) {
      throw Refusals.noAnswer(settings, "the server's limits allow no calls");
    }
  }
}
