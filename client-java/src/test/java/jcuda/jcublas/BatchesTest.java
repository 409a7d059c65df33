package jcuda.jcublas;

import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.allocate;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.upload;
import static jcuda.cudaDataType.CUDA_R_32F;
import static jcuda.cudaDataType.CUDA_R_8I;
import static jcuda.jcublas.JCublas2.cublasGemmBatchedEx;
import static jcuda.jcublas.JCublas2.cublasGemmEx;
import static jcuda.jcublas.JCublas2.cublasGemmStridedBatchedEx;
import static jcuda.jcublas.JCublas2.cublasGetSmCountTarget;
import static jcuda.jcublas.JCublas2.cublasMigrateComputeType_new;
import static jcuda.jcublas.JCublas2.cublasSetMathMode;
import static jcuda.jcublas.JCublas2.cublasSetSmCountTarget;
import static jcuda.jcublas.JCublas2.cublasSgemmBatched;
import static jcuda.jcublas.JCublas2.cublasSgemvBatched;
import static jcuda.jcublas.JCublas2.cublasSgemvStridedBatched;
import static jcuda.jcublas.JCublas2.cublasSgetrfBatched;
import static jcuda.jcublas.JCublas2.cublasSgetrsBatched;
import static jcuda.jcublas.cublasGemmAlgo.CUBLAS_GEMM_DEFAULT;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_SUPPORTED;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.cudaError.cudaErrorIllegalAddress;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.testing.SessionFixture;
import jcuda.CudaException;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.cudaDataType;
import org.junit.jupiter.api.Test;

/** Tables of pointers, ints on the host, and JCuda's older forms of the Ex products. */
class BatchesTest extends SessionFixture {
  private static final int N = CUBLAS_OP_N;
  private static final int F = CUDA_R_32F;

  private final Pointer one = host(1);

  private static Pointer table(Pointer... members) {
    long bytes = (long) Sizeof.POINTER * members.length;
    Pointer table = allocate(bytes);
    ok(cudaMemcpy(table, Pointer.to(members), bytes, cudaMemcpyHostToDevice));
    return table;
  }

  /** Adds the products of two pairs of numbers. */
  private int multiply(cublasHandle blas, Pointer a, Pointer b, Pointer c) {
    return cublasSgemmBatched(blas, N, N, 1, 1, 1, one, a, 1, b, 1, one, c, 1, 2);
  }

  @Test
  void tablesKeepTheirMembersOffsetsAndAreThenPipelined() {
    cublasHandle blas = newBlas();
    Pointer sums = upload(10, 20, 30, 40, 50);
    Pointer a = table(upload(2), upload(0, 0, 0, 0, 3).withByteOffset(16));
    Pointer b = table(upload(5), upload(7));
    Pointer c = table(sums.withByteOffset(16), sums);
    assertEquals(1, waitsDuring(() -> ok(multiply(blas, a, b, c))));
    assertEquals(0, waitsDuring(() -> ok(multiply(blas, b, a, c))));
    assertHolds(sums, 52, 20, 30, 40, 70);
  }

  @Test
  void tableOnTheHostIsRefused() {
    Pointer x = upload(1);
    int status = multiply(newBlas(), table(x, x), Pointer.to(x, x), table(x, x));
    assertFails(CUBLAS_STATUS_INVALID_VALUE, "Barray points to host memory", status);
  }

  @Test
  void memberOutsideItsAllocationFaultsTheCpuBackend() {
    Pointer x = upload(1);
    assumeTrue(session.backend().equals("cpu"), "A GPU does not check bounds");
    ok(multiply(newBlas(), table(x, x), table(x, x.withByteOffset(4)), table(x, x)));
    assertFails(cudaErrorIllegalAddress, "table lists an operand", cudaDeviceSynchronize());
  }

  @Test
  void nullAlphaIsRefusedEvenInABatchOfNegativeSize() {
    cublasHandle blas = newBlas();
    Pointer none = new Pointer();
    Pointer x = upload(1);
    Pointer t = table(x);
    assertFails(
        CUBLAS_STATUS_INVALID_VALUE,
        "alpha is null",
        cublasSgemvBatched(blas, N, 1, 1, none, t, 1, t, 1, one, t, 1, -1));
    assertFails(
        CUBLAS_STATUS_INVALID_VALUE,
        "alpha is null",
        cublasSgemvStridedBatched(blas, N, 1, 1, none, x, 1, 1, x, 1, 1, one, x, 1, 1, -1));
  }

  @Test
  void infoOnTheHostIsWrittenAfterSuccessAndFailure() {
    cublasHandle blas = newBlas();
    Pointer a = table(upload(0, 2, 4, 0));
    Pointer x = upload(8, 6);
    Pointer b = table(x);
    Pointer pivots = allocate(8);
    int[] info = {7, 7};
    Pointer second = Pointer.to(info).withByteOffset(4);
    ok(cublasSgetrfBatched(blas, 2, a, 2, pivots, allocate(4), 1));
    ok(cublasSgetrsBatched(blas, N, 2, 1, a, 2, pivots, b, 2, second, 1));
    assertArrayEquals(new int[] {7, 0}, info);
    assertHolds(x, 3, 2);

    assertFails(
        CUBLAS_STATUS_INVALID_VALUE,
        "info is null",
        cublasSgetrsBatched(blas, N, 2, 1, a, 2, pivots, b, 2, new Pointer(), 1));
    assertFails(
        CUBLAS_STATUS_INVALID_VALUE,
        "info is a device pointer",
        cublasSgetrsBatched(blas, N, 2, 1, a, 2, pivots, b, 2, pivots, 1));
    JCublas2.setExceptionsEnabled(true);
    assertThrows(
        CudaException.class,
        () -> cublasSgetrsBatched(blas, N, 2, 1, a, 1, pivots, b, 2, second, 1));
    assertArrayEquals(new int[] {7, -5}, info);
  }

  @Test
  void smCountTargetComesBackThroughAPointer() {
    cublasHandle blas = newBlas();
    int[] target = {7, 7};
    ok(cublasSetSmCountTarget(blas, 1));
    ok(cublasGetSmCountTarget(blas, Pointer.to(target)));
    assertArrayEquals(new int[] {1, 7}, target);
  }

  @Test
  void oldFormsTakeADataTypeAsTheComputeType() {
    cublasHandle blas = newBlas();
    Pointer a = upload(2, 3);
    Pointer b = upload(5, 7);
    Pointer c = upload(1, 1);
    int algo = CUBLAS_GEMM_DEFAULT;
    ok(cublasGemmEx(blas, N, N, 1, 1, 2, one, a, F, 1, b, F, 2, one, c, F, 1, F, algo));
    assertHolds(c, 32, 1);
    ok(
        cublasGemmStridedBatchedEx(
            blas, N, N, 1, 1, 1, one, a, F, 1, 1, b, F, 1, 0, one, c, F, 1, 1, 2, F, algo));
    assertHolds(c, 42, 16);
    ok(
        cublasGemmBatchedEx(
            blas, N, N, 2, 1, 1, one, table(a), F, 2, table(b), F, 1, host(2), table(c), F, 2, 1, F,
            algo));
    assertHolds(c, 94, 47);

    assertFails(
        CUBLAS_STATUS_NOT_SUPPORTED,
        "cublasGemmEx: CUBLAS_STATUS_NOT_SUPPORTED: no compute type goes with CUDA_R_8I",
        cublasGemmEx(blas, N, N, 1, 1, 2, one, a, F, 1, b, F, 2, one, c, F, 1, CUDA_R_8I, algo));
    Exception thrown =
        assertThrows(
            NullPointerException.class,
            () ->
                cublasGemmEx(blas, N, N, 1, 1, 2, one, a, F, 1, null, F, 2, one, c, F, 1, F, algo));
    assertEquals("Parameter 'B' is null for cublasGemmEx", thrown.getMessage());
  }

  @Test
  void migratedComputeTypeFollowsTheMathMode() {
    cublasHandle blas = newBlas();
    int[] types = {
      cudaDataType.CUDA_R_16F,
      cudaDataType.CUDA_C_32F,
      cudaDataType.CUDA_R_64F,
      cudaDataType.CUDA_R_32I
    };
    String[] names = {"16F", "32F", "64F", "32I"};
    int[] migrated = {0};
    for (String suffix : new String[] {"", "_PEDANTIC"}) {
      for (int i = 0; i < types.length; i++) {
        ok(cublasMigrateComputeType_new(blas, types[i], migrated));
        assertEquals(
            "CUBLAS_COMPUTE_" + names[i] + suffix, cublasComputeType.stringFor(migrated[0]));
      }
      ok(
          cublasSetMathMode(
              blas,
              cublasMath.CUBLAS_PEDANTIC_MATH
                  | cublasMath.CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    }
    assertFails(
        CUBLAS_STATUS_INVALID_VALUE,
        "0 elements",
        cublasMigrateComputeType_new(blas, F, new int[0]));
  }
}
