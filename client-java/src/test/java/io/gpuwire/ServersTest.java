package io.gpuwire;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Checks.ok;
import static jcuda.runtime.JCuda.cudaDeviceReset;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaMemset;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.Device;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jcuda.Pointer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Several servers: in a list, under one name, and behind one address. */
class ServersTest {
  private final List<TestServer> servers = new ArrayList<>();
  private final List<Session> sessions = new ArrayList<>();
  private Process nginx;

  @TempDir Path folder;

  /** Opens two sessions, and makes calls for the report of waits. */
  static final class Program {
    public static void main(String[] arguments) {
      ok(SessionFixture.within(new Session(new Options()), ServersTest::copy));
      Pointer memory = Device.allocate(8);
      for (int i = 0; i < 3; i++) {
        ok(cudaMemset(memory, 0, 8));
        ok(cudaDeviceSynchronize());
      }
    }
  }

  @AfterEach
  void stop() {
    sessions.forEach(Session::close);
    stopNginx();
    servers.forEach(TestServer::close);
  }

  private TestServer add(String listen, String... flags) {
    List<String> all = Stream.concat(Stream.of("--warm_workers=0"), Stream.of(flags)).toList();
    servers.add(new TestServer(listen, all.toArray(String[]::new)));
    return servers.get(servers.size() - 1);
  }

  private Options list() {
    return new Options()
        .withServer(String.join(", ", servers.stream().map(TestServer::address).toList()));
  }

  private Session open(Options options) {
    Session session = new Session(options);
    sessions.add(session);
    ok(SessionFixture.within(session, ServersTest::copy));
    return session;
  }

  private static int copy() {
    byte[] sent = Device.randomBytes(3 << 20);
    byte[] received = new byte[sent.length];
    Pointer memory = Device.allocate(sent.length);
    ok(cudaMemcpy(memory, Pointer.to(sent), sent.length, cudaMemcpyHostToDevice));
    int status = cudaMemcpy(Pointer.to(received), memory, sent.length, cudaMemcpyDeviceToHost);
    assertArrayEquals(sent, received, Session::lastErrorDetail);
    return status;
  }

  private List<Long> opened() {
    return servers.stream().map(server -> server.countInLog("opened for")).toList();
  }

  private void drain(TestServer server) {
    CompletableFuture<Instant> told = new CompletableFuture<>();
    open(server.options()).onDraining(told::complete);
    assertTrue(ProcessHandle.of(server.pid()).orElseThrow().destroy());
    eventually("the drain", told::isDone);
  }

  @Test
  void threeShareTheSessionsAndOneIsKilled() {
    for (int i = 0; i < 3; i++) {
      add("127.0.0.1:0");
    }
    for (int i = 0; i < 6; i++) {
      open(i < 2 ? servers.get(0).options() : list());
    }
    assertEquals(List.of(2L, 2L, 2L), opened());
    servers.get(1).kill();
    for (Session session : sessions) {
      ok(
          SessionFixture.within(
              session, () -> cudaDeviceSynchronize() == 0 ? 0 : cudaDeviceReset()));
      ok(SessionFixture.within(session, ServersTest::copy));
    }
    assertEquals(List.of(3L, 2L, 3L), opened());
  }

  @Test
  void thoseThatAreFullOrDrainingArePassedOver() throws IOException {
    // The hash is that of "abc".
    Path tenants =
        Files.writeString(
            folder.resolve("tenants"),
            "tenant { name: 'red' limits { sessions: 0 } token_sha256:"
                + " 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad' }");
    add("127.0.0.1:0", "--tenants=" + tenants);
    drain(add("127.0.0.1:0", "--drain_time=5m"));
    try (Session refused = new Session(list().withToken("abc"))) {
      assertFalse(refused.connect());
      assertContains("limit on sessions", Session.lastErrorDetail());
      assertContains(servers.get(1).address() + " is draining", Session.lastErrorDetail());
    }
    open(add("127.0.0.1:0").options());
    open(list().withToken("abc"));
    assertEquals(List.of(0L, 1L, 2L), opened());
  }

  @Test
  void eachAddressOfANameIsAServerAndWaitsAreReported() throws IOException {
    String port = add("127.0.0.1:0").address().replaceAll(".*:", ":");
    add("127.0.0.2" + port);
    Path hosts =
        Files.writeString(folder.resolve("hosts"), "127.0.0.1 pair.test\n127.0.0.2 pair.test\n");
    try (ChildJvm jvm =
        new ChildJvm(
            Map.of("GPUWIRE_SERVER", "pair.test" + port, "GPUWIRE_REPORT", "waits"),
            "-Djdk.net.hosts.file=" + hosts,
            Program.class.getName())) {
      String report = jvm.awaitExit(0).replaceAll(" +\\d+\\.\\d+", "").replaceAll(" +", " ");
      assertContains("gpuwire: 3 0 cudaDeviceSynchronize", report);
      assertContains("gpuwire: 1 1 cudaMemset", report);
    }
    assertEquals(List.of(1L, 1L), opened());
  }

  @Test
  void behindNginxStreamsFindTheirServerAndSessionsOpenDuringADrain() throws IOException {
    assumeTrue(Files.exists(TestServer.ROOT.resolve("tests/nginx")), "there is no nginx");
    Options options =
        new Options().withServer("unix:" + folder.resolve("socket")).withTransport("grpc");
    String[] flags = {"--grace_period=30s", "--drain_time=5m"};
    Files.writeString(
        folder.resolve("nginx.conf"),
        """
        user root; daemon off; master_process off; pid pid; events {}
        http {
          log_format status $upstream_http_grpc_message; access_log streams status;
          client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
          scgi_temp_path t; uwsgi_temp_path t;
        """
            + Files.readString(TestServer.ROOT.resolve("tests/deploy/nginx.conf"))
                .replace("gpu1.example.com:7447", add("127.0.0.1:0", flags).address())
                .replace("gpu2.example.com:7447", add("127.0.0.1:0", flags).address())
                .replace("listen 7447", "listen " + options.server())
            + "}");
    startNginx();
    Session session = open(options);
    for (int i = 0; i < 3; i++) {
      startNginx();
      ok(SessionFixture.within(session, ServersTest::copy));
    }
    assertContains("is on another server", Files.readString(folder.resolve("streams")));
    assertEquals(List.of(1L, 0L), opened());
    drain(servers.get(0));
    open(options);
    open(options);
    assertEquals(List.of(2L, 2L), opened());
  }

  private void startNginx() throws IOException {
    stopNginx();
    Files.deleteIfExists(folder.resolve("socket"));
    Files.deleteIfExists(folder.resolve("pid"));
    String program = TestServer.ROOT.resolve("tests/nginx").toString();
    nginx =
        new ProcessBuilder(program, "-p", folder + "/", "-c", "nginx.conf", "-e", "errors").start();
    eventually("nginx", () -> Files.exists(folder.resolve("pid")) || !nginx.isAlive());
    assertTrue(nginx.isAlive(), Files.readString(folder.resolve("errors")));
  }

  private void stopNginx() {
    if (nginx != null) {
      nginx.destroyForcibly().onExit().join();
    }
  }
}
