// cuBLAS's products of a general matrix and a vector, alone and in batches.

#include <cstdlib>

#include "server/backend/cpu/blas_arguments.h"
#include "server/backend/cpu/blas_batch.h"
#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pass;

// The types of A and x, and of y.
template <typename T>
struct Types {
  cudaDataType input = kType<T>;
  cudaDataType output = kType<T>;
};

template <typename T>
cublasStatus_t Gemv(const cublasContext& context, cublasOperation_t operation, int64_t m, int64_t n,
                    const T* alpha_at, const void* a_at, int64_t lda, const void* x_at,
                    int64_t incx, const T* beta_at, const void* y_at, int64_t incy,
                    Batch batch = {}, Types<T> types = {}) {
  if (m <= 0 || n <= 0 || batch.count == 0) return CUBLAS_STATUS_SUCCESS;
  Arguments arguments;
  const CBLAS_TRANSPOSE trans =
      operation == CUBLAS_OP_CONJG ? CblasConjNoTrans : arguments.Operation(operation);
  const bool transposed = trans == CblasTrans || trans == CblasConjTrans;
  const int64_t x_size = transposed ? m : n;
  const int64_t y_size = transposed ? n : m;
  arguments.Sizes({m, n});
  arguments.Leading(lda, m, "lda is less than m");
  if (incx != 0) arguments.Vector(x_size, incx);
  arguments.Vector(y_size, incy);
  GPUWIRE_CPU_TRY(arguments.status());
  if (batch.count < 0) return NegativeCount();
  GPUWIRE_CPU_TRY(CheckFitsInt({batch.count}));
  GPUWIRE_CPU_TRY(batch.CheckStrides());
  const Matrices as{a_at, types.input, m, n, lda, batch.left, batch.tables};
  const Matrices xs{x_at, types.input, 1, x_size, std::abs(incx), batch.right, batch.tables};
  const Matrices ys{y_at, types.output, 1, y_size, std::abs(incy), batch.output, batch.tables};
  const auto product = [=](T alpha, T beta) {
    for (int64_t i = 0; i < batch.count; ++i) {
      Staged<T> y(ys, i);
      ApplyBeta(y_size, beta, y.data(), y.leading());
      if (alpha != T{}) {
        Staged<T> a(as, i);
        Staged<T> x(xs, i);
        GPUWIRE_CBLAS(T, gemv)(CblasColMajor, trans, m, n, Pass(alpha), a.data(), a.leading(),
                               x.data(), incx < 0 ? -x.leading() : x.leading(), Pass(T{1}),
                               y.data(), incy < 0 ? -y.leading() : y.leading());
      }
      y.WriteBack();
    }
  };
  return LaunchUpdate(context, alpha_at, as, xs, /*empty=*/false, beta_at, ys, product,
                      [product](T beta) { product(T{}, beta); });
}

template <typename T>
cublasStatus_t GemvStrided(const cublasContext& context, cublasOperation_t operation, int64_t m,
                           int64_t n, const T* alpha, const void* a, int64_t lda, int64_t stride_a,
                           const void* x, int64_t incx, int64_t stride_x, const T* beta, void* y,
                           int64_t incy, int64_t stride_y, int64_t count, Types<T> types = {}) {
  return Gemv(context, operation, m, n, alpha, a, lda, x, incx, beta, y, incy,
              {count, stride_a, stride_x, stride_y}, types);
}

template <typename T>
cublasStatus_t GemvTables(const cublasContext& context, cublasOperation_t operation, int64_t m,
                          int64_t n, const T* alpha, const void* a, int64_t lda, const void* x,
                          int64_t incx, const T* beta, const void* y, int64_t incy, int64_t count,
                          Types<T> types = {}) {
  return Gemv(context, operation, m, n, alpha, a, lda, x, incx, beta, y, incy,
              Batch::OfTables(count), types);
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

}  // namespace

GPUWIRE_BLAS(ALL, gemv_v2, 11, Gemv<T>)
GPUWIRE_BLAS(ALL, gemvStridedBatched, 15, GemvStrided<T>)
GPUWIRE_BLAS(ALL, gemvBatched, 12, GemvTables<T>)
GPUWIRE_BLAS(ALL, gbmv_v2, 13, Gbmv<T>)

#define GPUWIRE_SHORT_GEMV(prefix, input, output)                                             \
  GPUWIRE_BLAS_WIDTHS(prefix##gemvStridedBatched, float, 15, GemvStrided<T>, {input, output}) \
  GPUWIRE_BLAS_WIDTHS(prefix##gemvBatched, float, 12, GemvTables<T>, {input, output})

GPUWIRE_SHORT_GEMV(cublasHSH, CUDA_R_16F, CUDA_R_16F)
GPUWIRE_SHORT_GEMV(cublasHSS, CUDA_R_16F, CUDA_R_32F)
GPUWIRE_SHORT_GEMV(cublasTST, CUDA_R_16BF, CUDA_R_16BF)
GPUWIRE_SHORT_GEMV(cublasTSS, CUDA_R_16BF, CUDA_R_32F)

}  // namespace gpuwire::cpu::blas
