package jcuda.jcublas;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.upload;
import static java.nio.charset.StandardCharsets.UTF_8;
import static jcuda.jcublas.JCublas.cublasGetError;
import static jcuda.jcublas.JCublas.cublasGetMatrix;
import static jcuda.jcublas.JCublas.cublasGetVector;
import static jcuda.jcublas.JCublas.cublasSetMatrix;
import static jcuda.jcublas.JCublas.cublasSetVector;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_MAPPING_ERROR;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.testing.SessionFixture;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** The legacy methods that read or write Java's arrays. */
class LegacyHostDataTest extends SessionFixture {
  /** Element i is i - i * I. */
  private static cuComplex[] floats(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> cuComplex.cuCmplx(i, -i))
        .toArray(cuComplex[]::new);
  }

  private static cuDoubleComplex[] doubles(int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> cuDoubleComplex.cuCmplx(i, -i))
        .toArray(cuDoubleComplex[]::new);
  }

  @Test
  void complexVectorsHonourOffsetsAndIncrements() {
    Pointer device = allocate(32);
    cuComplex[] source = floats(5);
    source[2] = null;
    ok(cublasSetVector(2, source, 1, 3, device, 1));
    assertHolds(device, 1, -1, 4, -4);
    cuComplex kept = cuComplex.cuCmplx(0, 0);
    cuComplex[] target = {null, kept, null, null};
    ok(cublasGetVector(2, device, 1, target, 1, 2));
    assertEquals("[null, (1.0,-1.0), null, (4.0,-4.0)]", Arrays.toString(target));
    assertSame(kept, target[1]);

    ok(cublasSetVector(2, doubles(5), 1, 3, device, 1));
    cuDoubleComplex[] wide = new cuDoubleComplex[4];
    ok(cublasGetVector(2, device, 1, wide, 1, 2));
    assertEquals(Arrays.toString(target), Arrays.toString(wide));
  }

  @Test
  void complexMatricesHonourOffsetsAndLeadingDimensions() {
    Pointer device = allocate(64);
    ok(cublasSetMatrix(2, 2, floats(7), 1, 4, device, 2));
    assertHolds(device, 1, -1, 2, -2, 5, -5, 6, -6);
    cuComplex[] target = new cuComplex[7];
    ok(cublasGetMatrix(2, 2, device, 2, target, 2, 3));
    assertEquals(
        "[null, null, (1.0,-1.0), (2.0,-2.0), null, (5.0,-5.0), (6.0,-6.0)]",
        Arrays.toString(target));

    ok(cublasSetMatrix(2, 2, doubles(7), 1, 4, device, 2));
    cuDoubleComplex[] wide = new cuDoubleComplex[7];
    ok(cublasGetMatrix(2, 2, device, 2, wide, 2, 3));
    assertEquals(Arrays.toString(target), Arrays.toString(wide));
  }

  @Test
  void badComplexTransfersAreRefusedAndChangeNothing() {
    Pointer device = upload(9, 9, 9, 9, 9, 9, 9, 9);
    cuComplex[] array = floats(3);
    assertFails(CUBLAS_STATUS_MAPPING_ERROR, "overrun", cublasSetVector(2, array, 1, 2, device, 1));
    assertFails(
        CUBLAS_STATUS_MAPPING_ERROR, "overrun", cublasGetVector(2, device, 1, array, -1, 1));
    assertEquals(CUBLAS_STATUS_INVALID_VALUE, cublasGetVector(2, device, 1, array, 2, -1));
    assertEquals(CUBLAS_STATUS_MAPPING_ERROR, cublasGetMatrix(2, 2, device, 2, array, 0, 1));
    assertEquals(CUBLAS_STATUS_MAPPING_ERROR, cublasGetVector(2, new Pointer(), 1, array, 0, 1));
    ok(cublasGetVector(0, device, 1, array, 3, 1));
    assertEquals(Arrays.toString(floats(3)), Arrays.toString(array));
    assertThrows(
        NullPointerException.class, () -> cublasSetVector(1, new cuComplex[1], 0, 1, device, 1));
    assertHolds(device, 9, 9, 9, 9);
  }

  @Test
  void plainTransfersLeaveTheGapsAlone() {
    Pointer device = allocate(16);
    cudaStream_t stream = newStream();
    float[] back = new float[5];
    ok(cublasSetMatrix(2, 2, 4, host(1, 2, 0, 3, 4), 3, device, 2));
    ok(cublasGetMatrix(2, 2, 4, device, 2, Pointer.to(back), 3));
    assertArrayEquals(new float[] {1, 2, 0, 3, 4}, back);
    ok(JCublas.cublasSetMatrixAsync(1, 2, 4, host(5, 6), 1, device, 2, stream));
    ok(JCublas.cublasSetVectorAsync(1, 4, host(7), 1, device.withByteOffset(4), 1, stream));
    ok(JCublas.cublasGetMatrixAsync(2, 2, 4, device, 2, Pointer.to(back), 3, stream));
    ok(JCuda.cudaStreamSynchronize(stream));
    assertArrayEquals(new float[] {5, 7, 0, 6, 4}, back);
    ok(JCublas.cublasGetVectorAsync(2, 4, device, 3, Pointer.to(back), 2, stream));
    ok(JCuda.cudaStreamSynchronize(stream));
    assertArrayEquals(new float[] {5, 7, 4, 6, 4}, back);
  }

  @Test
  void printsFloats() {
    Pointer device = upload(1, 2.5f, 3, 4, 5, -6);
    PrintStream original = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      JCublas.printVector(2, device);
      JCublas.printVector(7, device);
      JCublas.printMatrix(3, device, 2);
    } finally {
      System.setOut(original);
    }
    assertEquals(
        List.of("1.0  2.5  ", "1.0  3.0  5.0  ", "2.5  4.0  -6.0  ", ""),
        printed.toString(UTF_8).lines().toList());
  }

  private static Pointer at(float[] values, int index) {
    return Pointer.to(values).withByteOffset(4L * index);
  }

  private static Pointer at(double[] values, int index) {
    return Pointer.to(values).withByteOffset(8L * index);
  }

  @Test
  void givensRotationsAreMadeInHostArrays() {
    float[] s = {4, 3, 0, 0};
    JCublas.cublasSrotg(at(s, 0), at(s, 1), at(s, 2), at(s, 3));
    assertArrayEquals(new float[] {5, 0.6f, 0.8f, 0.6f}, s, 1e-5f);
    double[] d = {4, 3, 0, 0};
    JCublas.cublasDrotg(at(d, 0), at(d, 1), at(d, 2), at(d, 3));
    assertArrayEquals(new double[] {5, 0.6, 0.8, 0.6}, d, 1e-12);
    float[] c = {4, 0, 0, 0, 0};
    JCublas.cublasCrotg(at(c, 0), cuComplex.cuCmplx(0, 3), at(c, 2), at(c, 3));
    assertArrayEquals(new float[] {5, 0, 0.8f, 0, -0.6f}, c, 1e-5f);
    double[] z = {4, 0, 0, 0, 0};
    JCublas.cublasZrotg(at(z, 0), cuDoubleComplex.cuCmplx(0, 3), at(z, 2), at(z, 3));
    assertArrayEquals(new double[] {5, 0, 0.8, 0, -0.6}, z, 1e-12);
  }

  @Test
  void modifiedRotationZeroesTheSecondNumber() {
    float[][] s = {{2}, {3}, {4}, new float[5]};
    JCublas.cublasSrotmg(s[0], s[1], s[2], 1, s[3]);
    assertEquals(35, s[0][0] * s[2][0] * s[2][0], 1e-4);
    Pointer pair = upload(4, 1);
    JCublas.cublasSrotm(1, pair, 1, pair.withByteOffset(4), 1, s[3]);
    assertHolds(pair, s[2][0], 0);

    double[][] d = {{2}, {3}, {4}, new double[5]};
    JCublas.cublasDrotmg(d[0], d[1], d[2], 1, d[3]);
    assertEquals(35, d[0][0] * d[2][0] * d[2][0], 1e-12);
    double[] values = {4, 1};
    Pointer wide = allocate(16);
    ok(cublasSetVector(2, 8, Pointer.to(values), 1, wide, 1));
    JCublas.cublasDrotm(1, wide, 1, wide.withByteOffset(8), 1, d[3]);
    ok(cublasGetVector(2, 8, wide, 1, Pointer.to(values), 1));
    assertArrayEquals(new double[] {d[2][0], 0}, values, 1e-12);

    JCublas.cublasSrotm(1, pair, 1, pair, 1, new float[4]);
    assertFails(CUBLAS_STATUS_INVALID_VALUE, "overrun param", cublasGetError());
  }
}
