package io.gpuwire;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.ChildJvm;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TyposTest {
  /** Its server's address is malformed, so it connects to nothing. */
  static final class Program {
    public static void main(String[] arguments) {
      try (Session session = new Session(new Options().withServer("nowhere"))) {
        System.exit(session.connect() ? 0 : 3);
      }
    }
  }

  @Test
  void nearMissesAreNamed() throws IOException {
    try (ChildJvm jvm =
        new ChildJvm(
            Map.of("GPUWIRE_SEVRER", "x", "GPUWIRE_PORT", "1"),
            "-Dgpuwire.tokenFile=x",
            Program.class.getName())) {
      assertEquals(
          List.of(
              "gpuwire: GPUWIRE_SEVRER is no setting, and is ignored; did you mean GPUWIRE_SERVER?",
              "gpuwire: gpuwire.tokenFile is no setting, and is ignored; did you mean"
                  + " gpuwire.token_file?"),
          jvm.awaitExit(3).lines().filter(line -> line.contains("no setting")).toList());
    }
  }
}
