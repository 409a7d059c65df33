package io.gpuwire.internal;

import io.gpuwire.proto.v1.GetServerInfoRequest;
import io.gpuwire.proto.v1.GetServerInfoResponse;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.protobuf.lite.ProtoLiteUtils;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Opens a session on the least loaded of the servers that the settings name. */
final class Servers {
  /** In the status of a server that opens no new session. */
  static final String DRAINING = "is draining";

  /** How long the other servers get once one will do. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /** Behind a virtual address, the next connection may reach a server that is not draining. */
  private static final int TRIES_WHILE_DRAINING = 8;

  private static final LinkThread.Pool THREADS = new LinkThread.Pool("gpuwire-choice", 1);
  private static final MethodDescriptor<GetServerInfoRequest, GetServerInfoResponse> INFO =
      Link.method(
          "GetServerInfo",
          ProtoLiteUtils.marshaller(GetServerInfoRequest.getDefaultInstance()),
          ProtoLiteUtils.marshaller(GetServerInfoResponse.getDefaultInstance()));

  /** All connections through its channels go to one address. */
  private record Server(Settings settings, Channels channels) {}

  /** With a failure, the server is of no use. */
  private record Answer(Server server, double load, Unreachable failure) {}

  private final List<Unreachable> failures = new ArrayList<>();

  private Servers() {}

  /** A failure has each server's reason. */
  static CallStream open(Settings settings) throws Unreachable {
    return new Servers().choose(settings);
  }

  private CallStream choose(Settings settings) throws Unreachable {
    List<Server> servers = find(settings);
    // Clients that start together must not all pick the first.
    Collections.shuffle(servers);
    for (Server server : servers.size() > 1 ? rank(servers) : servers) {
      for (int tries = 1; ; tries++) {
        try {
          return Handshake.open(server.settings(), server.channels());
        } catch (Unreachable e) {
          if (tries == TRIES_WHILE_DRAINING || !e.getMessage().contains(DRAINING)) {
            failures.add(e);
            break;
          }
        }
      }
    }
    throw Unreachable.noServer(
        String.join("; and ", failures.stream().map(Unreachable::getMessage).toList()));
  }

  private List<Server> find(Settings settings) {
    long deadline = System.nanoTime() + Handshake.CONNECT_TIMEOUT.toNanos();
    // A name lookup has no timeout of its own.
    List<CompletableFuture<List<Server>>> lookups =
        settings.addresses().stream()
            .map(address -> Waiting.aside("gpuwire-lookup", () -> lookUp(settings, address)))
            .toList();
    List<Server> servers = new ArrayList<>();
    for (int i = 0; i < lookups.size(); i++) {
      try {
        servers.addAll(Waiting.forResult(lookups.get(i), deadline));
      } catch (ExecutionException | TimeoutException e) {
        failures.add(
            Refusals.noAnswer(settings.at(settings.addresses().get(i).text()), "unknown host"));
      }
    }
    return servers;
  }

  private static List<Server> lookUp(Settings settings, Settings.Address address)
      throws UnknownHostException {
    if (address.port() == 0) {
      return List.of(at(settings, address.text(), UnixDomainSocketAddress.of(address.host())));
    }
    InetAddress[] all = InetAddress.getAllByName(address.host());
    if (all.length == 1 || address.isLocal()) {
      return List.of(at(settings, address.text(), new InetSocketAddress(all[0], address.port())));
    }
    // Each keeps the name, which TLS checks.
    return Arrays.stream(all)
        .map(
            one ->
                at(
                    settings,
                    address.text() + " (" + one.getHostAddress() + ")",
                    new InetSocketAddress(one, address.port())))
        .toList();
  }

  private static Server at(Settings settings, String name, SocketAddress address) {
    return new Server(settings.at(name), new Channels(address, settings.credentials()));
  }

  /** Asks all at once, and leaves out those that are draining or down. The slow ones come last. */
  private List<Server> rank(List<Server> servers) {
    LinkThread thread = THREADS.next();
    List<CompletableFuture<Answer>> answers = new ArrayList<>();
    List<Attempt<?, ?>> attempts = new ArrayList<>();
    CompletableFuture<Object> usable = new CompletableFuture<>();
    for (Server server : servers) {
      CompletableFuture<Answer> answer = new CompletableFuture<>();
      answers.add(answer);
      attempts.add(ask(server, thread, answer, usable));
    }
    CompletableFuture<Void> all =
        CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new));
    CompletableFuture.runAsync(() -> {}, thread.loop).join(); // It may have classes to load.
    await(CompletableFuture.anyOf(all, usable), Handshake.CONNECT_TIMEOUT);
    await(all, PATIENCE);
    List<Answer> found = new ArrayList<>();
    for (int i = 0; i < servers.size(); i++) {
      Answer answer = answers.get(i).getNow(new Answer(servers.get(i), Double.MAX_VALUE, null));
      attempts.get(i).cancel();
      if (answer.failure() == null) {
        found.add(answer);
      } else {
        failures.add(answer.failure());
      }
    }
    return found.stream()
        .sorted(Comparator.comparingDouble(Answer::load))
        .limit(usable.isDone() ? found.size() : 1) // Each silent one would take its time again.
        .map(Answer::server)
        .toList();
  }

  private static Attempt<?, ?> ask(
      Server server,
      LinkThread thread,
      CompletableFuture<Answer> answer,
      CompletableFuture<Object> usable) {
    Attempt<GetServerInfoRequest, GetServerInfoResponse> attempt =
        new Attempt<>(server.channels().open(thread.loop), INFO);
    attempt.start(
        new Metadata(),
        () -> {},
        info -> {
          if (info.getDraining()) {
            String reason = "the server at " + server.settings().server() + " " + DRAINING;
            answer.complete(new Answer(server, 0, Unreachable.noServer(reason)));
          } else {
            usable.complete(info);
            answer.complete(new Answer(server, info.getLoad(), null));
          }
        },
        status ->
            answer.complete(new Answer(server, 0, Refusals.explain(server.settings(), status))));
    attempt.sendOnly(GetServerInfoRequest.getDefaultInstance());
    return attempt;
  }

  private static void await(CompletableFuture<?> future, Duration patience) {
    try {
      Waiting.forResult(future, System.nanoTime() + patience.toNanos());
    } catch (ExecutionException | TimeoutException e) {
      // The caller makes do with the answers that there are.
    }
  }
}
