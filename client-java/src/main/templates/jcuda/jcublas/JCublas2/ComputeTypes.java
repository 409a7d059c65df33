package jcuda.jcublas;

import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import java.util.function.IntUnaryOperator;
import jcuda.Pointer;
import jcuda.cudaDataType;

class ComputeTypes {
  /** Gives the cublasComputeType that a cudaDataType stands for in the handle's math mode. */
  public static int cublasMigrateComputeType_new(
      cublasHandle handle, int dataType, int[] computeType) {
    String function = "cublasMigrateComputeType_new";
    requireParameters(function, "handle computeType", handle, computeType);
    if (computeType.length == 0) {
      return API.report(
          Result.failure(
              function,
              cublasStatus.CUBLAS_STATUS_INVALID_VALUE,
              "computeType has 0 elements, but needs 1"));
    }
    return withComputeType(
        function,
        handle,
        dataType,
        migrated -> {
          computeType[0] = migrated;
          return cublasStatus.CUBLAS_STATUS_SUCCESS;
        });
  }

  /** {@link #cublasGemmEx_new} with a cudaDataType as the compute type. */
  public static int cublasGemmEx(
      cublasHandle handle,
      int transa,
      int transb,
      int m,
      int n,
      int k,
      Pointer alpha,
      Pointer A,
      int Atype,
      int lda,
      Pointer B,
      int Btype,
      int ldb,
      Pointer beta,
      Pointer C,
      int Ctype,
      int ldc,
      int computeType,
      int algo) {
    requireParameters("cublasGemmEx", "handle alpha A B beta C", handle, alpha, A, B, beta, C);
    return withComputeType(
        "cublasGemmEx",
        handle,
        computeType,
        migrated ->
            cublasGemmEx_new(
                handle, transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb, beta, C,
                Ctype, ldc, migrated, algo));
  }

  /** {@link #cublasGemmBatchedEx_new} with a cudaDataType as the compute type. */
  public static int cublasGemmBatchedEx(
      cublasHandle handle,
      int transa,
      int transb,
      int m,
      int n,
      int k,
      Pointer alpha,
      Pointer Aarray,
      int Atype,
      int lda,
      Pointer Barray,
      int Btype,
      int ldb,
      Pointer beta,
      Pointer Carray,
      int Ctype,
      int ldc,
      int batchCount,
      int computeType,
      int algo) {
    requireParameters(
        "cublasGemmBatchedEx",
        "handle alpha Aarray Barray beta Carray",
        handle,
        alpha,
        Aarray,
        Barray,
        beta,
        Carray);
    return withComputeType(
        "cublasGemmBatchedEx",
        handle,
        computeType,
        migrated ->
            cublasGemmBatchedEx_new(
                handle,
                transa,
                transb,
                m,
                n,
                k,
                alpha,
                Aarray,
                Atype,
                lda,
                Barray,
                Btype,
                ldb,
                beta,
                Carray,
                Ctype,
                ldc,
                batchCount,
                migrated,
                algo));
  }

  /** {@link #cublasGemmStridedBatchedEx_new} with a cudaDataType as the compute type. */
  public static int cublasGemmStridedBatchedEx(
      cublasHandle handle,
      int transa,
      int transb,
      int m,
      int n,
      int k,
      Pointer alpha,
      Pointer A,
      int Atype,
      int lda,
      long strideA,
      Pointer B,
      int Btype,
      int ldb,
      long strideB,
      Pointer beta,
      Pointer C,
      int Ctype,
      int ldc,
      long strideC,
      int batchCount,
      int computeType,
      int algo) {
    requireParameters(
        "cublasGemmStridedBatchedEx", "handle alpha A B beta C", handle, alpha, A, B, beta, C);
    return withComputeType(
        "cublasGemmStridedBatchedEx",
        handle,
        computeType,
        migrated ->
            cublasGemmStridedBatchedEx_new(
                handle,
                transa,
                transb,
                m,
                n,
                k,
                alpha,
                A,
                Atype,
                lda,
                strideA,
                B,
                Btype,
                ldb,
                strideB,
                beta,
                C,
                Ctype,
                ldc,
                strideC,
                batchCount,
                migrated,
                algo));
  }

  private static void requireParameters(String function, String names, Object... values) {
    for (int i = 0; i < values.length; i++) {
      if (values[i] == null) {
        Library.requireParameter(null, names.split(" ", -1)[i], function);
      }
    }
  }

  private static int withComputeType(
      String function, cublasHandle handle, int dataType, IntUnaryOperator call) {
    int[] mode = new int[1];
    int status = cublasGetMathMode(handle, mode);
    if (status != cublasStatus.CUBLAS_STATUS_SUCCESS) {
      return status;
    }
    // Each pedantic type follows its plain one. The mode's higher bits are flags.
    int pedantic = (mode[0] & 0xf) == cublasMath.CUBLAS_PEDANTIC_MATH ? 1 : 0;
    return switch (dataType) {
      case cudaDataType.CUDA_R_16F ->
          call.applyAsInt(cublasComputeType.CUBLAS_COMPUTE_16F + pedantic);
      case cudaDataType.CUDA_R_32F, cudaDataType.CUDA_C_32F ->
          call.applyAsInt(cublasComputeType.CUBLAS_COMPUTE_32F + pedantic);
      case cudaDataType.CUDA_R_64F, cudaDataType.CUDA_C_64F ->
          call.applyAsInt(cublasComputeType.CUBLAS_COMPUTE_64F + pedantic);
      case cudaDataType.CUDA_R_32I ->
          call.applyAsInt(cublasComputeType.CUBLAS_COMPUTE_32I + pedantic);
      default ->
          API.report(
              Result.failure(
                  function,
                  cublasStatus.CUBLAS_STATUS_NOT_SUPPORTED,
                  "no compute type goes with " + cudaDataType.stringFor(dataType)));
    };
  }
}
