package jcuda.jcublas;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasCaxpy;
import static jcuda.jcublas.JCublas2.cublasCsscal;
import static jcuda.jcublas.JCublas2.cublasDscal;
import static jcuda.jcublas.JCublas2.cublasGetAtomicsMode;
import static jcuda.jcublas.JCublas2.cublasGetMathMode;
import static jcuda.jcublas.JCublas2.cublasGetPointerMode;
import static jcuda.jcublas.JCublas2.cublasGetProperty;
import static jcuda.jcublas.JCublas2.cublasGetStream;
import static jcuda.jcublas.JCublas2.cublasGetVector;
import static jcuda.jcublas.JCublas2.cublasGetVersion;
import static jcuda.jcublas.JCublas2.cublasSetAtomicsMode;
import static jcuda.jcublas.JCublas2.cublasSetMathMode;
import static jcuda.jcublas.JCublas2.cublasSetPointerMode;
import static jcuda.jcublas.JCublas2.cublasSetStream;
import static jcuda.jcublas.JCublas2.cublasSetVector;
import static jcuda.jcublas.JCublas2.cublasSgemm;
import static jcuda.jcublas.JCublas2.cublasSgemv_v2_64;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.JCublas2.cublasZscal;
import static jcuda.jcublas.cublasMath.CUBLAS_PEDANTIC_MATH;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_T;
import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_DEVICE;
import static jcuda.jcublas.cublasPointerMode.CUBLAS_POINTER_MODE_HOST;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.gpuwire.testing.SessionFixture;
import jcuda.Pointer;
import jcuda.libraryPropertyType;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** cuBLAS's arithmetic and settings. */
class BlasTest extends SessionFixture {
  @Test
  void gemmWithATransposeAndPadding() {
    Pointer a = upload(1, 2, 3, 99, 4, 5, 6, 99);
    Pointer b = upload(1, 0, 2, 0, 1, -1);
    Pointer c = upload(1, 1, 7, 1, 1, 7);
    ok(
        cublasSgemm(
            newBlas(), CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, 3, host(2), a, 4, b, 3, host(10), c, 3));
    assertHolds(c, 24, 42, 7, 8, 8, 7);
  }

  @Test
  void gemvWithANegativeIncrement() {
    Pointer y = upload(1, 1);
    ok(
        cublasSgemv_v2_64(
            newBlas(),
            CUBLAS_OP_N,
            2,
            2,
            host(1),
            upload(1, 2, 3, 4),
            2,
            upload(10, 1),
            -1,
            host(-1),
            y,
            1));
    assertHolds(y, 30, 41);
  }

  @Test
  void trianglesAndBands() {
    cublasHandle blas = newBlas();
    int upper = cublasFillMode.CUBLAS_FILL_MODE_UPPER;
    int diagonal = cublasDiagType.CUBLAS_DIAG_NON_UNIT;
    int left = cublasSideMode.CUBLAS_SIDE_LEFT;
    Pointer x = upload(1, 2);
    ok(JCublas2.cublasStpmv(blas, upper, CUBLAS_OP_N, diagonal, 2, upload(2, 3, 4), x, 1));
    assertHolds(x, 8, 8);
    Pointer a = upload(2, 99, 3, 4);
    ok(JCublas2.cublasStrsm(blas, left, upper, CUBLAS_OP_N, diagonal, 2, 1, host(2), a, 2, x, 2));
    assertHolds(x, 2, 4);
    ok(JCublas2.cublasSsyrk_v2_64(blas, upper, CUBLAS_OP_N, 2, 1, host(1), x, 2, host(1), a, 2));
    assertHolds(a, 6, 99, 11, 20);
    Pointer y = upload(0, 0);
    ok(
        JCublas2.cublasSsbmv(
            blas, upper, 2, 1, host(1), upload(99, 1, 2, 3), 2, x, 1, host(0), y, 1));
    assertHolds(y, 10, 16);
  }

  @Test
  void complexScalarsHaveTheirOwnSizes() {
    cublasHandle blas = newBlas();
    Pointer y = upload(1, 1);
    ok(cublasCaxpy(blas, 1, host(0, 1), upload(2, 3), 1, y, 1));
    ok(cublasCsscal(blas, 1, host(2), y, 1));
    assertHolds(y, -4, 6);

    double[] z = {1, 2};
    Pointer device = allocate(16);
    ok(cublasSetVector(1, 16, Pointer.to(z), 1, device, 1));
    ok(cublasZscal(blas, 1, Pointer.to(new double[] {3, 4}), device, 1));
    ok(cublasDscal(blas, 2, Pointer.to(new double[] {9, 0.5}).withByteOffset(8), device, 1));
    ok(cublasGetVector(1, 16, device, 1, Pointer.to(z), 1));
    assertArrayEquals(new double[] {-2.5, 5}, z);
  }

  @Test
  void scalarsFollowThePointerMode() {
    cublasHandle blas = newBlas();
    Pointer x = upload(1);
    Pointer three = upload(3);
    Runnable pass =
        () -> {
          ok(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
          ok(cublasSscal(blas, 1, three, x, 1));
          assertFails(
              CUBLAS_STATUS_INVALID_VALUE,
              "alpha points to host",
              cublasSscal(blas, 1, host(5), x, 1));
          ok(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
          ok(cublasSscal(blas, 1, host(2), x, 1));
        };
    pass.run();
    assertEquals(0, waitsDuring(pass));
    assertHolds(x, 36);
  }

  @Test
  void settingsReadBack() {
    cublasHandle blas = newBlas();
    int[] value = {-1};
    for (int mode : new int[] {1, 0, 1, 0}) {
      ok(cublasSetAtomicsMode(blas, mode));
      ok(cublasGetAtomicsMode(blas, value));
      assertEquals(mode, value[0]);
      ok(cublasSetPointerMode(blas, 1 - mode));
      ok(cublasGetPointerMode(blas, value));
      assertEquals(1 - mode, value[0]);
    }
    ok(cublasSetMathMode(blas, CUBLAS_PEDANTIC_MATH));
    ok(cublasGetMathMode(blas, value));
    assertEquals(CUBLAS_PEDANTIC_MATH, value[0]);
    cudaStream_t stream = newStream();
    cudaStream_t back = new cudaStream_t();
    ok(cublasSetStream(blas, stream));
    ok(cublasGetStream(blas, back));
    assertEquals(stream, back);
    int[] major = {0};
    ok(cublasGetProperty(libraryPropertyType.MAJOR_VERSION, major));
    ok(cublasGetVersion(blas, value));
    assertEquals(major[0], value[0] / 10_000);
  }
}
