// cuBLAS's products of general matrices, alone and in batches.

#include <cstdlib>
#include <vector>

#include "server/backend/cpu/blas_arguments.h"
#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pass;

// The members of each operand lie its stride apart: first the two inputs, then the output.
struct Batch {
  [[nodiscard]] cublasStatus_t CheckStrides() const {
    if (count == 1) return CUBLAS_STATUS_SUCCESS;
    if (output == 0)
      return InvalidValue("the output's stride is 0, so the results would overwrite each other");
    // Memory before an operand's address has not been checked against its allocation.
    if (left >= 0 && right >= 0 && output > 0) return CUBLAS_STATUS_SUCCESS;
    return Fail(CUBLAS_STATUS_NOT_SUPPORTED, "the CPU backend takes no negative stride in a batch");
  }

  int64_t count = 1;
  int64_t left = 0;
  int64_t right = 0;
  int64_t output = 0;
};

template <typename T>
cublasStatus_t Gemv(const cublasContext& context, cublasOperation_t operation, int64_t m, int64_t n,
                    const T* alpha_at, const T* a, int64_t lda, const T* x, int64_t incx,
                    const T* beta_at, T* y, int64_t incy, Batch batch = {}) {
  if (m <= 0 || n <= 0 || batch.count == 0) return CUBLAS_STATUS_SUCCESS;
  // cuBLAS does not check the count, and then cannot launch its kernel.
  if (batch.count < 0) return Fail(CUBLAS_STATUS_EXECUTION_FAILED, "batchCount is negative");
  Arguments arguments;
  const CBLAS_TRANSPOSE trans =
      operation == CUBLAS_OP_CONJG ? CblasConjNoTrans : arguments.Operation(operation);
  const bool transposed = trans == CblasTrans || trans == CblasConjTrans;
  const int64_t x_size = transposed ? m : n;
  const int64_t y_size = transposed ? n : m;
  arguments.Sizes({m, n, batch.count});
  arguments.Leading(lda, m, "lda is less than m");
  if (incx != 0) arguments.Vector(x_size, incx);
  arguments.Vector(y_size, incy);
  GPUWIRE_CPU_TRY(arguments.status());
  GPUWIRE_CPU_TRY(batch.CheckStrides());
  const auto scale = [=](T beta) {
    for (int64_t i = 0; i < batch.count; ++i)
      ApplyBeta(y_size, beta, y + i * batch.output, std::abs(incy));
  };
  const auto product = [=](T alpha, T beta) {
    scale(beta);
    std::vector<T> repeated;  // OpenBLAS refuses an increment of 0.
    for (int64_t i = 0; i < batch.count; ++i) {
      const T* input = x + i * batch.right;
      if (incx == 0) repeated.assign(x_size, *input);
      GPUWIRE_CBLAS(T, gemv)(CblasColMajor, trans, m, n, Pass(alpha), a + i * batch.left, lda,
                             incx == 0 ? repeated.data() : input, incx == 0 ? 1 : incx, Pass(T{1}),
                             y + i * batch.output, incy);
    }
  };
  return LaunchUpdate(context, alpha_at, a, x, /*empty=*/false, beta_at, y, product, scale);
}

template <typename T>
cublasStatus_t GemvBatch(const cublasContext& context, cublasOperation_t operation, int64_t m,
                         int64_t n, const T* alpha, const T* a, int64_t lda, int64_t stride_a,
                         const T* x, int64_t incx, int64_t stride_x, const T* beta, T* y,
                         int64_t incy, int64_t stride_y, int64_t count) {
  return Gemv(context, operation, m, n, alpha, a, lda, x, incx, beta, y, incy,
              {count, stride_a, stride_x, stride_y});
}

template <typename T>
cublasStatus_t Gbmv(const cublasContext& context, cublasOperation_t operation, int64_t m, int64_t n,
                    int64_t kl, int64_t ku, const T* alpha_at, const T* a, int64_t lda, const T* x,
                    int64_t incx, const T* beta_at, T* y, int64_t incy) {
  Arguments arguments;
  const CBLAS_TRANSPOSE trans = arguments.Operation(operation);
  const int64_t y_size = trans == CblasNoTrans ? m : n;
  arguments.Sizes({m, n, kl, ku, lda});
  arguments.Require(kl >= 0 && lda > kl && lda - kl > ku, "lda is less than kl + ku + 1");
  arguments.Vector(trans == CblasNoTrans ? n : m, incx);
  arguments.Vector(y_size, incy);
  GPUWIRE_CPU_TRY(arguments.status());
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  return LaunchVectorUpdate(context, alpha_at, a, x, beta_at, y_size, y, incy, [=](T alpha) {
    GPUWIRE_CBLAS(T, gbmv)(CblasColMajor, trans, m, n, kl, ku, Pass(alpha), a, lda, x, incx,
                           Pass(T{1}), y, incy);
  });
}

template <typename T>
cublasStatus_t Gemm(const cublasContext& context, cublasOperation_t operation_a,
                    cublasOperation_t operation_b, int64_t m, int64_t n, int64_t k,
                    const T* alpha_at, const T* a, int64_t lda, const T* b, int64_t ldb,
                    const T* beta_at, T* c, int64_t ldc, Batch batch = {}) {
  Arguments arguments;
  const CBLAS_TRANSPOSE transa = arguments.Operation(operation_a);
  const CBLAS_TRANSPOSE transb = arguments.Operation(operation_b);
  arguments.Sizes({m, n, k, batch.count});
  arguments.Leading(lda, transa == CblasNoTrans ? m : k,
                    "lda is less than the rows of A, or than 1");
  arguments.Leading(ldb, transb == CblasNoTrans ? k : n,
                    "ldb is less than the rows of B, or than 1");
  arguments.Leading(ldc, m, "ldc is less than m, or than 1");
  GPUWIRE_CPU_TRY(arguments.status());
  if (m == 0 || n == 0 || batch.count == 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(batch.CheckStrides());
  const auto scale = [=](T beta) {
    for (int64_t i = 0; i < batch.count; ++i) ScaleMatrix(m, n, beta, c + i * batch.output, ldc);
  };
  const auto product = [=](T alpha, T beta) {
    for (int64_t i = 0; i < batch.count; ++i) {
      openblas::Gemm<T>(transa, transb, m, n, k, alpha, a + i * batch.left, lda,
                        b + i * batch.right, ldb, beta, c + i * batch.output, ldc);
    }
  };
  return LaunchUpdate(context, alpha_at, a, b, k == 0, beta_at, c, product, scale);
}

template <typename T>
cublasStatus_t GemmBatch(const cublasContext& context, cublasOperation_t operation_a,
                         cublasOperation_t operation_b, int64_t m, int64_t n, int64_t k,
                         const T* alpha, const T* a, int64_t lda, int64_t stride_a, const T* b,
                         int64_t ldb, int64_t stride_b, const T* beta, T* c, int64_t ldc,
                         int64_t stride_c, int64_t count) {
  return Gemm(context, operation_a, operation_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc,
              {count, stride_a, stride_b, stride_c});
}

}  // namespace

GPUWIRE_BLAS(ALL, gemv_v2, 11, Gemv<T>)
GPUWIRE_BLAS(ALL, gemvStridedBatched, 15, GemvBatch<T>)
GPUWIRE_BLAS(ALL, gbmv_v2, 13, Gbmv<T>)
GPUWIRE_BLAS(ALL, gemm_v2, 13, Gemm<T>)
GPUWIRE_BLAS(COMPLEX, gemm3m, 13, Gemm<T>)
GPUWIRE_BLAS(ALL, gemmStridedBatched, 17, GemmBatch<T>)
GPUWIRE_BLAS_WIDTHS(cublasCgemm3mStridedBatched, std::complex<float>, 17, GemmBatch<T>)

}  // namespace gpuwire::cpu::blas
