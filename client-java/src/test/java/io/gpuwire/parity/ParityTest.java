package io.gpuwire.parity;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Runs {@link Parity} in a JVM of its own, since it changes every static setting there is. */
class ParityTest {
  @Test
  void everyMethodSendsAndStoresWhatItsCFunctionDoes() throws IOException {
    try (ChildJvm jvm =
        new ChildJvm(
            Map.of(),
            "-XX:TieredStopAtLevel=1",
            "-Dgpuwire.test.root=" + TestServer.ROOT,
            Parity.class.getName())) {
      System.out.print(jvm.awaitExit(0));
    }
  }
}
