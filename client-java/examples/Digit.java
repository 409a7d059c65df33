import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A handwritten digit: a small grey image and its label. */
final class Digit {
  static final int SIDE = 8;
  static final int PIXELS = SIDE * SIDE;
  static final int CLASSES = 10;

  private static final String IMAGE = "(?:(?:1[0-6]|\\d),){" + (PIXELS - 1) + "}(?:1[0-6]|\\d)";
  private static final float DARKEST = 16;
  private static final String SHADES = " .:+#@";

  /** Row by row, from 0 (paper) to 1 (ink). */
  final float[] pixels = new float[PIXELS];

  /** -1 if it is not known. */
  final int label;

  private Digit(String[] values) {
    for (int i = 0; i < PIXELS; i++) {
      pixels[i] = Integer.parseInt(values[i]) / DARKEST;
    }
    label = values.length > PIXELS ? Integer.parseInt(values[PIXELS]) : -1;
  }

  /** Empty unless the text is an image's pixels, without a label. */
  static Optional<Digit> parseImage(String text) {
    return text.matches(IMAGE) ? Optional.of(new Digit(text.split(",", -1))) : Optional.empty();
  }

  /** Reads a file in the format that data/README.md describes. */
  static List<Digit> readAll(Path file) throws IOException {
    List<Digit> digits = new ArrayList<>();
    for (String line : Files.readAllLines(file)) {
      if (!line.matches(IMAGE + ",\\d")) {
        throw new IOException("line " + (digits.size() + 1) + " is not 64 pixels and a digit");
      }
      digits.add(new Digit(line.split(",", -1)));
    }
    return digits;
  }

  /** One row of the image, with two characters for each pixel. */
  String draw(int row) {
    StringBuilder text = new StringBuilder();
    for (int column = 0; column < SIDE; column++) {
      char shade = SHADES.charAt(Math.round(pixels[row * SIDE + column] * (SHADES.length() - 1)));
      text.append(shade).append(shade);
    }
    return text.toString();
  }
}
