import static io.gpuwire.testing.Checks.assertContains;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The examples with kernels of their own, which check their results. */
class KernelExamplesTest {
  @ParameterizedTest
  @ValueSource(strings = {"Reduction", "Texture"})
  void succeeds(String example) throws IOException {
    assumeTrue(TestServer.BACKEND.equals("cuda"), "Only a GPU runs kernels.");
    try (ChildJvm program =
        new ChildJvm(Map.of("GPUWIRE_SERVER", TestServer.shared().address()), example)) {
      assertContains("as they should", program.awaitExit(0));
    }
  }
}
