package jcuda.jcublas;

import io.gpuwire.internal.Library;
import java.nio.ByteBuffer;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;

/** Turns the legacy API's letters, scalars and results into those of the API with handles. */
final class LegacyValues {
  /** In none of the enums, for the backend to judge. */
  private static final int NO_VALUE = 99;

  private LegacyValues() {}

  static int operation(char letter) {
    return fromLetter(letter, "NTC");
  }

  static int fillMode(char letter) {
    return fromLetter(letter, "LU");
  }

  static int sideMode(char letter) {
    return fromLetter(letter, "LR");
  }

  static int diagType(char letter) {
    return fromLetter(letter, "NU");
  }

  /** {@code letters} stand for the enum's values from zero on. */
  private static int fromLetter(char letter, String letters) {
    int value = letters.indexOf(Character.toUpperCase(letter));
    return value < 0 ? NO_VALUE : value;
  }

  static Pointer scalar(float value) {
    return Pointer.to(new float[] {value});
  }

  static Pointer scalar(double value) {
    return Pointer.to(new double[] {value});
  }

  static Pointer scalar(cuComplex value, String name, String function) {
    Library.requireParameter(value, name, function);
    return Pointer.to(new float[] {value.x, value.y});
  }

  static Pointer scalar(cuDoubleComplex value, String name, String function) {
    Library.requireParameter(value, name, function);
    return Pointer.to(new double[] {value.x, value.y});
  }

  /** Room for a result of any type. It stays zero if the call fails. */
  static Pointer newResult() {
    return Pointer.to(ByteBuffer.allocate(2 * Double.BYTES));
  }

  static int toInt(Pointer result) {
    return result.getByteBuffer().getInt();
  }

  static float toFloat(Pointer result) {
    return result.getByteBuffer().getFloat();
  }

  static double toDouble(Pointer result) {
    return result.getByteBuffer().getDouble();
  }

  static cuComplex toCuComplex(Pointer result) {
    ByteBuffer bytes = result.getByteBuffer();
    return cuComplex.cuCmplx(bytes.getFloat(), bytes.getFloat());
  }

  static cuDoubleComplex toCuDoubleComplex(Pointer result) {
    ByteBuffer bytes = result.getByteBuffer();
    return cuDoubleComplex.cuCmplx(bytes.getDouble(), bytes.getDouble());
  }
}
