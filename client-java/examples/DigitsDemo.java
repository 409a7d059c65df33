import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import jcuda.CudaException;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;

/** An ordinary JCuda program: it trains a network to read handwritten digits, and tests it. */
public final class DigitsDemo {
  private static final int TRAINING_IMAGES = 28 * Network.BATCH;
  private static final int EPOCHS = Network.EPOCHS;
  private static final double REQUIRED_PERCENT = 95;
  private static final int DRAWN = 4;

  private DigitsDemo() {}

  /** Exits with 1 if the network does not learn, and with 2 if it cannot run. */
  public static void main(String[] args) {
    if (args.length != 1) {
      fail("usage: java DigitsDemo DIGITS.csv");
    }
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    JCudnn.setExceptionsEnabled(true);
    try {
      if (run(Digit.readAll(Path.of(args[0]))) < REQUIRED_PERCENT) {
        System.exit(1);
      }
    } catch (IOException e) {
      fail("Cannot read " + args[0] + ": " + e);
    } catch (CudaException e) {
      fail("A CUDA call failed: " + e.getMessage());
    }
  }

  /** Gives the percentage of held-out images that the trained network reads correctly. */
  private static double run(List<Digit> digits) throws IOException {
    if (digits.size() < TRAINING_IMAGES + DRAWN) {
      throw new IOException("it has only " + digits.size() + " images");
    }
    Random random = new Random(2026);
    Collections.shuffle(digits, random);
    List<Digit> training = digits.subList(0, TRAINING_IMAGES);
    List<Digit> heldOut = digits.subList(TRAINING_IMAGES, digits.size());
    try (Gpu gpu = new Gpu()) {
      print("Training on %d handwritten digits. Device: %s%n%n", training.size(), gpu.name());
      Network network = new Network(gpu, random);
      long start = System.nanoTime();
      for (int epoch = 1; epoch <= EPOCHS; epoch++) {
        double loss = network.trainEpoch(training, epoch, random);
        String bar = "##".repeat(epoch) + "  ".repeat(EPOCHS - epoch);
        print(
            "  epoch %2d/%d  [%s]  loss %.4f  %4.1f s%n",
            epoch, EPOCHS, bar, loss, (System.nanoTime() - start) / 1e9);
      }
      List<Prediction> predictions = network.predict(heldOut);
      long right = predictions.stream().filter(Prediction::isRight).count();
      double percent = 100.0 * right / predictions.size();
      print(
          "%nHeld-out accuracy: %.1f%% (%d of %d images)%n%n", percent, right, predictions.size());
      draw(predictions.subList(0, DRAWN));
      return percent;
    }
  }

  private static void draw(List<Prediction> predictions) {
    for (int row = 0; row < Digit.SIDE; row++) {
      for (Prediction prediction : predictions) {
        print("  %s ", prediction.digit().draw(row));
      }
      print("%n");
    }
    for (Prediction prediction : predictions) {
      print("   reads %d (%3.0f%%)  ", prediction.guess(), 100 * prediction.probability());
    }
    print("%n");
    for (Prediction prediction : predictions) {
      print(
          "   %-16s", prediction.isRight() ? "right" : "wrong: it is " + prediction.digit().label);
    }
    print("%n");
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not in the JDK.
  private static void print(String format, Object... values) {
    System.out.printf(Locale.ROOT, format, values);
  }

  private static void fail(String message) {
    System.err.println(message);
    System.exit(2);
  }
}
