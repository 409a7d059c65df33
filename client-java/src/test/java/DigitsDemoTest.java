import static io.gpuwire.testing.Checks.assertContains;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The demo, as a program and step by step. */
class DigitsDemoTest extends SessionFixture {
  private Path data;

  @BeforeEach
  void unpackData(@TempDir Path folder) throws IOException {
    data = folder.resolve("digits.csv");
    try (InputStream in = DigitsDemoTest.class.getResourceAsStream("/digits.csv")) {
      Files.copy(in, data);
    }
  }

  private ChildJvm startDemo() throws IOException {
    return new ChildJvm(Map.of("GPUWIRE_SERVER", server.address()), "DigitsDemo", data.toString());
  }

  @Test
  void reachesNinetyFivePercent() throws IOException {
    try (ChildJvm demo = startDemo()) {
      String output = demo.awaitExit(0);
      String percent = output.replaceFirst("(?s).*Held-out accuracy: ([\\d.]+)%.*", "$1");
      assertTrue(Double.parseDouble(percent) >= 95, output);
    }
  }

  @Test
  void failsOnLabelsThatCannotBeLearned() throws IOException {
    Random random = new Random(1);
    Files.write(
        data,
        Files.readAllLines(data).stream()
            .map(line -> line.replaceFirst("\\d$", "" + random.nextInt(10)))
            .toList());
    try (ChildJvm demo = startDemo()) {
      assertContains("Held-out accuracy", demo.awaitExit(1));
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 6 << 20})
  void trainingStepWaitsOnlyWhereItReadsAResult(int uploadBytes) throws IOException {
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    JCudnn.setExceptionsEnabled(true);
    List<Digit> digits = Digit.readAll(data);
    try (Gpu gpu = new Gpu()) {
      Network network = new Network(gpu, new Random(1));
      Pointer extra = gpu.allocate(uploadBytes);
      Pointer bytes = Pointer.to(new byte[uploadBytes]);
      for (int step = 0; step < 10; step++) {
        List<Digit> batch = digits.subList(step * Network.BATCH, (step + 1) * Network.BATCH);
        float rate = 0.05f / (step + 1);
        long waits =
            waitsDuring(
                () -> {
                  cudaMemcpy(extra, bytes, uploadBytes, cudaMemcpyHostToDevice);
                  network.train(batch, rate);
                });
        assertEquals(step == 0, waits > 0, waits + " waits in step " + step);
        assertEquals(1, waitsDuring(network::readProbabilities));
      }
    }
  }
}
