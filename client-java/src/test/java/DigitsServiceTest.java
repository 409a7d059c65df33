import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The HTTP example, as a program whose servers come and go. */
class DigitsServiceTest {
  private static final int IMAGES = 200;

  private Path data;
  private List<String> lines;
  private URI address;

  @BeforeEach
  void unpackData(@TempDir Path folder) throws IOException {
    try (InputStream in = DigitsServiceTest.class.getResourceAsStream("/digits.csv")) {
      lines = new String(in.readAllBytes(), UTF_8).lines().limit(IMAGES).toList();
    }
    data = Files.write(folder.resolve("digits.csv"), lines);
  }

  private ChildJvm startService(String servers) throws IOException {
    ChildJvm service =
        new ChildJvm(Map.of("GPUWIRE_SERVER", servers), "DigitsService", data.toString(), "0");
    String port = service.awaitLine("Serving /classify on port ");
    address = URI.create("http://localhost:" + port + "/classify");
    return service;
  }

  /** Gives the status, and the body if that is 200. */
  private String post(String body) {
    try {
      HttpURLConnection connection = (HttpURLConnection) address.toURL().openConnection();
      connection.setDoOutput(true);
      connection.getOutputStream().write(body.getBytes(UTF_8));
      int status = connection.getResponseCode();
      return status == 200
          ? "200 " + new String(connection.getInputStream().readAllBytes(), UTF_8)
          : "" + status;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private String classify(int image) {
    return post(lines.get(image).replaceFirst(",\\d$", ""));
  }

  /** Asks for 40 images at once, and gives the digit in each answer. */
  private List<String> classifyMany() {
    List<CompletableFuture<String>> answers =
        IntStream.range(0, 40)
            .mapToObj(
                i -> CompletableFuture.supplyAsync(() -> classify(i), t -> new Thread(t).start()))
            .toList();
    return answers.stream()
        .map(answer -> answer.join().replaceFirst("(?s)^200 \\{\"digit\":(\\d),.*", "$1"))
        .toList();
  }

  @Test
  void recoversWhenItsServerRestarts() throws IOException {
    try (TestServer first = new TestServer();
        ChildJvm service = startService(first.address())) {
      List<String> before = classifyMany();
      long right =
          IntStream.range(0, 40).filter(i -> lines.get(i).endsWith("," + before.get(i))).count();
      assertTrue(right >= 36, before::toString);
      assertEquals("400", post("1,2,3"));

      first.kill();
      assertEquals("503", classify(0));
      try (TestServer second = new TestServer(first.address())) {
        eventually("an answer", () -> classify(0).startsWith("200"));
        assertEquals(before, classifyMany());
        assertEquals(1, second.countInLog("opened"));
      }
      assertContains("lost", service.output());
    }
  }

  @Test
  void movesToAnotherServerWhenItsOwnDrains() throws IOException {
    try (TestServer a = new TestServer("127.0.0.1:0", "--drain_time=10m");
        TestServer b = new TestServer("127.0.0.1:0", "--drain_time=10m");
        ChildJvm service = startService(a.address() + "," + b.address())) {
      long trainedOnA = a.countInLog("opened");
      List<String> before = classifyMany();
      TestServer own = a.countInLog("opened") > trainedOnA ? a : b;
      ProcessHandle process = ProcessHandle.of(own.pid()).orElseThrow();
      process.destroy();
      eventually(
          "the drained server to end",
          () -> {
            assertEquals(before, classifyMany(), service::output);
            return !process.isAlive();
          });
      assertEquals(before, classifyMany());
    }
  }
}
