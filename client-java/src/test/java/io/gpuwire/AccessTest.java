package io.gpuwire;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.ok;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import jcuda.Pointer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** TLS, tokens and Unix sockets. */
class AccessTest {
  @TempDir static Path folder;

  private static String path(String name) {
    return folder.resolve(name).toString();
  }

  private static String gpuwire(String... words) throws IOException {
    ProcessBuilder builder = new ProcessBuilder(TestServer.ROOT.resolve("bin/gpuwire").toString());
    builder.command().addAll(List.of(words));
    Path output = folder.resolve("output");
    builder.directory(folder.toFile()).redirectErrorStream(true).redirectOutput(output.toFile());
    assertEquals(0, builder.start().onExit().join().exitValue());
    return Files.readString(output);
  }

  @BeforeAll
  static void makeFiles() throws IOException {
    gpuwire("certificate", "server", "localhost", "127.0.0.1");
    gpuwire("certificate", "client", "client.example");
    gpuwire("certificate", "stranger", "client.example");
    Files.writeString(
        folder.resolve("tenants"),
        "tenant { name: 'red' "
            + gpuwire("token", "red")
            + "} tenant { name: 'none' limits { sessions: 0 } "
            + gpuwire("token", "none")
            + "} tenant { name: 'blue' certificate_name: 'client.example' }");
  }

  private static TestServer serve(String listen) {
    return new TestServer(
        listen,
        "--tls_cert=" + path("server.crt"),
        "--tls_key=" + path("server.key"),
        "--tls_client_ca=" + path("client.crt"),
        "--tenants=" + path("tenants"));
  }

  /** The copy is large enough for streams of its own. */
  private static void assertWorks(Options options) {
    byte[] sent = new byte[3 << 20];
    byte[] received = new byte[sent.length];
    new Random(1).nextBytes(sent);
    try (Session session = new Session(options.withTransport("grpc"))) {
      assertTrue(session.connect(), Session::lastErrorDetail);
      Pointer device = new Pointer();
      ok(SessionFixture.within(session, () -> cudaMalloc(device, sent.length)));
      ok(
          SessionFixture.within(
              session,
              () -> cudaMemcpy(device, Pointer.to(sent), sent.length, cudaMemcpyHostToDevice)));
      ok(
          SessionFixture.within(
              session,
              () -> cudaMemcpy(Pointer.to(received), device, sent.length, cudaMemcpyDeviceToHost)));
    }
    assertArrayEquals(sent, received);
  }

  private static void assertRefused(String cause, Options options) {
    try (Session session = new Session(options)) {
      assertFalse(session.connect());
      assertContains(cause, Session.lastErrorDetail());
    }
  }

  @Test
  void tenantsGetInAndOthersLearnWhyNot() throws IOException {
    try (TestServer server = serve("127.0.0.1:0")) {
      Options plain = server.options().withTokenFile(path("red"));
      Options tls = server.options().withTlsCa(path("server.crt"));
      String token = Files.readString(folder.resolve("red")).strip();
      Files.writeString(folder.resolve("windows"), "\uFEFF" + token + "\r\n");
      assertWorks(tls.withToken(token));
      assertWorks(tls.withTokenFile(path("windows")).withTlsServerName("localhost"));
      assertWorks(tls.withTlsIdentity(path("client.crt"), path("client.key")));

      assertRefused("refused: it needs a tenant's token", tls);
      assertRefused("refused: no tenant has this token", tls.withToken(token + "0"));
      assertRefused("limit on sessions", tls.withTokenFile(path("none")));
      assertRefused(
          "--tls_client_ca", tls.withTlsIdentity(path("stranger.crt"), path("stranger.key")));
      assertRefused("if it has TLS", plain);
      assertRefused("not trusted", plain.withTls("on"));
      assertRefused("not trusted", plain.withTlsCa(path("client.crt")));
      assertRefused("for another name", tls.withTlsServerName("other.example"));
      assertFalse(tls.withToken(token).toString().contains(token));
    }
  }

  @Test
  void badSettingsAreNamed() {
    Options options = TestServer.shared().options();
    assertRefused("GPUWIRE_TLS=off", options.withTlsCa(path("server.crt")));
    assertRefused("auto, on or off", options.withTls("yes"));
    assertRefused("cannot be read", options.withTlsCa(path("missing")));
    assertRefused("holds no certificate", options.withTlsCa(path("server.key")));
    assertRefused("GPUWIRE_TLS_KEY is not set", options.withTlsIdentity(path("client.crt"), null));
    assertRefused("PKCS #8", options.withTlsIdentity(path("client.crt"), path("client.crt")));
    assertRefused("one token", options.withTokenFile(path("tenants")));
    assertRefused("keep one", options.withTokenFile(path("red")).withToken("x"));
    assertRefused("GPUWIRE_GPUS", options.withGpus("0,1"));
  }

  @Test
  void unixSocketServesWithAndWithoutTls() {
    String address = "unix:" + path("socket");
    assertRefused("Start gpuwired there", new Options().withServer(address));
    try (TestServer server = new TestServer(address)) {
      assertWorks(server.options());
    }
    try (TestServer server = serve(address)) {
      assertWorks(server.options().withTlsCa(path("server.crt")).withTokenFile(path("red")));
    }
  }
}
