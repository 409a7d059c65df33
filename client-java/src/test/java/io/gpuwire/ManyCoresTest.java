package io.gpuwire;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.eventually;
import static io.gpuwire.testing.Device.download;
import static io.gpuwire.testing.Device.upload;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.console.ConsoleLauncher;

/** Polling, stripes and helpers, which a JVM has only if it believes in many cores. */
class ManyCoresTest {
  /** Looks at the client's threads, and then runs LargeCopiesTest. */
  static final class Program {
    private Program() {}

    private static List<Thread> named(String prefix) {
      return Thread.getAllStackTraces().keySet().stream()
          .filter(thread -> thread.getName().startsWith(prefix))
          .toList();
    }

    private static long clientCpuNanos() {
      return named("gpuwire-").stream()
          .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
          .sum();
    }

    public static void main(String[] args) {
      try (Session session = new Session(TestServer.shared().options())) {
        SessionFixture.within(session, () -> download(upload(new float[1 << 21]), 1 << 21));
        assertEquals(System.getenv("GPUWIRE_TRANSPORT"), session.transport());
        assertEquals(session.transport().equals("grpc") ? 6 : 0, named("gpuwire-transfers").size());
        AtomicLong used = new AtomicLong();
        eventually("every thread to sleep", () -> used.getAndSet(clientCpuNanos()) == used.get());
      }
      ConsoleLauncher.main("execute", "--select-class=" + LargeCopiesTest.class.getName());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"grpc", "shm"})
  void largeCopiesWork(String transport) throws IOException {
    try (ChildJvm jvm =
        new ChildJvm(
            Map.of("GPUWIRE_TRANSPORT", transport),
            "-XX:ActiveProcessorCount=16",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Dgpuwire.test.root=" + TestServer.ROOT,
            "-Dgpuwire.test.backend=" + TestServer.BACKEND,
            Program.class.getName())) {
      assertContains("manyThreadsCopyAtOnce", jvm.awaitExit(0));
    }
  }
}
