package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.eventually;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.Options;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/**
 * A gpuwired process on a loopback port of its own, with the fault library in its workers.
 *
 * <p>With GPUWIRE_TEST_SERVER set, the shared one stands for the server there, and a test that
 * needs a process or a fault is skipped.
 */
public final class TestServer implements AutoCloseable {
  public static final String BACKEND = System.getProperty("gpuwire.test.backend", "cpu");

  /** A tree with bin/gpuwired and what the tests need in tests/. */
  public static final Path ROOT =
      Path.of(System.getProperty("gpuwire.test.root", "../build/main")).toAbsolutePath();

  private static final String OUTSIDE = System.getenv("GPUWIRE_TEST_SERVER");

  private static TestServer shared;

  private final Path folder;
  private final Process process;
  private final String address;
  private final AtomicInteger gates = new AtomicInteger();

  public TestServer() {
    this("127.0.0.1:0");
  }

  private TestServer(Path folder, Process process, String address) {
    this.folder = folder;
    this.process = process;
    this.address = address;
  }

  public TestServer(String listen, String... flags) {
    assumeOwnServer();
    try {
      folder = Files.createTempDirectory("gpuwire-test");
      Path port = folder.resolve("port");
      Path log = folder.resolve("log");
      ProcessBuilder builder =
          new ProcessBuilder(
              ROOT.resolve("bin/gpuwired").toString(),
              "--backend=" + BACKEND,
              "--listen=" + listen,
              "--port_file=" + port,
              "--drain_time=0s",
              "--grace_period=1s",
              "--backend_overlay=" + ROOT.resolve("tests/libgpuwire_faults.so"));
      builder.command().addAll(List.of(flags));
      builder.environment().put("GPUWIRE_FAULT_DIR", folder.toString());
      process = builder.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      eventually("the server", () -> port.toFile().length() > 0 || !process.isAlive());
      assertTrue(process.isAlive(), Files.readString(log));
      address = listen.startsWith("unix:") ? listen : "127.0.0.1:" + Files.readString(port).strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** For tests that leave the server unharmed. It stops with the JVM. */
  public static synchronized TestServer shared() {
    if (OUTSIDE != null) {
      return new TestServer(null, null, OUTSIDE);
    }
    if (shared == null) {
      shared = new TestServer();
      Runtime.getRuntime().addShutdownHook(new Thread(shared::close));
    }
    return shared;
  }

  public static void assumeOwnServer() {
    assumeTrue(OUTSIDE == null, "It needs a server of its own, not GPUWIRE_TEST_SERVER.");
  }

  public String address() {
    return address;
  }

  public long pid() {
    assumeOwnServer();
    return process.pid();
  }

  /** How many lines of its log have these words. */
  public long countInLog(String words) {
    assumeOwnServer();
    try (Stream<String> lines = Files.lines(folder.resolve("log"))) {
      return lines.filter(line -> line.contains(words)).count();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Options options() {
    return new Options(address, null, "auto");
  }

  public Gate newGate() {
    assumeOwnServer();
    return new Gate(folder, gates.getAndIncrement());
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    List<ProcessHandle> workers = process.descendants().toList();
    process.destroy(); // So that it removes its workers' scratch folders.
    process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
    kill();
    workers.forEach(ProcessHandle::destroyForcibly);
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
