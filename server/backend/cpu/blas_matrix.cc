// cuBLAS's routines on matrices.

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "server/backend/cpu/blas.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

cublasStatus_t Translate(cublasOperation_t operation, CBLAS_TRANSPOSE& result) {
  switch (operation) {
    case CUBLAS_OP_N:
      result = CblasNoTrans;
      return CUBLAS_STATUS_SUCCESS;
    case CUBLAS_OP_T:
      result = CblasTrans;
      return CUBLAS_STATUS_SUCCESS;
    case CUBLAS_OP_C:
      result = CblasConjTrans;
      return CUBLAS_STATUS_SUCCESS;
    default:
      return InvalidValue("an operation is none of CUBLAS_OP_N, CUBLAS_OP_T and CUBLAS_OP_C");
  }
}

cublasStatus_t CheckLeadingDimension(int64_t leading, int64_t rows, const char* reason) {
  return leading >= std::max<int64_t>(1, rows) ? CUBLAS_STATUS_SUCCESS : InvalidValue(reason);
}

// The part that every "output = alpha * left * right + beta * output" shares. `product(alpha,
// beta)` computes all of it, and `scale(beta)` the last term alone, so that inputs which do not
// count are not read, and may be null.
template <typename T, typename Product, typename Scale>
cublasStatus_t LaunchUpdate(const cublasContext& context, const void* alpha_at, const void* left,
                            const void* right, bool empty, const void* beta_at, void* output,
                            const Product& product, const Scale& scale) {
  if (alpha_at == nullptr || beta_at == nullptr) return InvalidValue("alpha or beta is null");
  const Scalar<T> alpha(context, alpha_at);
  const Scalar<T> beta(context, beta_at);
  if (!empty && !alpha.IsKnownToBe(0)) {
    GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {left, right}));
  } else if (beta.IsKnownToBe(1)) {
    return CUBLAS_STATUS_SUCCESS;
  }
  GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {output}));
  return Launch(context, [=] {
    if (empty || alpha.Read() == T{}) {
      scale(beta.Read());
    } else {
      product(alpha.Read(), beta.Read());
    }
  });
}

template <typename T>
cublasStatus_t Gemv(cublasHandle_t handle, cublasOperation_t operation, int64_t m, int64_t n,
                    const void* alpha_at, const T* a, int64_t lda, const T* x, int64_t incx,
                    const void* beta_at, T* y, int64_t incy) {
  return WithHandle(handle, [&](const cublasContext& context) {
    if (m <= 0 || n <= 0) return CUBLAS_STATUS_SUCCESS;
    CBLAS_TRANSPOSE trans = CblasConjNoTrans;
    if (operation != CUBLAS_OP_CONJG) GPUWIRE_CPU_TRY(Translate(operation, trans));
    GPUWIRE_CPU_TRY(CheckLeadingDimension(lda, m, "lda is less than m"));
    if (incy == 0) return InvalidValue("incy is 0, so the results would overwrite each other");
    const bool transposed = trans == CblasTrans || trans == CblasConjTrans;
    const int64_t x_size = transposed ? m : n;
    const int64_t y_size = transposed ? n : m;
    GPUWIRE_CPU_TRY(CheckFitsInt({lda}));
    GPUWIRE_CPU_TRY(CheckVectorFitsInt(x_size, incx));
    GPUWIRE_CPU_TRY(CheckVectorFitsInt(y_size, incy));
    const auto scale = [=](T beta) { ApplyBeta(y_size, beta, y, std::abs(incy)); };
    const auto product = [=](T alpha, T beta) {
      scale(beta);
      if (incx != 0) return openblas::Gemv<T>(trans, m, n, alpha, a, lda, x, incx, 1, y, incy);
      const std::vector<T> repeated(x_size, *x);  // OpenBLAS refuses an increment of 0.
      openblas::Gemv<T>(trans, m, n, alpha, a, lda, repeated.data(), 1, 1, y, incy);
    };
    return LaunchUpdate<T>(context, alpha_at, a, x, /*empty=*/false, beta_at, y, product, scale);
  });
}

template <typename T>
cublasStatus_t Gemm(cublasHandle_t handle, cublasOperation_t operation_a,
                    cublasOperation_t operation_b, int64_t m, int64_t n, int64_t k,
                    const void* alpha_at, const T* a, int64_t lda, const T* b, int64_t ldb,
                    const void* beta_at, T* c, int64_t ldc) {
  return WithHandle(handle, [&](const cublasContext& context) {
    CBLAS_TRANSPOSE transa = CblasNoTrans;
    CBLAS_TRANSPOSE transb = CblasNoTrans;
    GPUWIRE_CPU_TRY(Translate(operation_a, transa));
    GPUWIRE_CPU_TRY(Translate(operation_b, transb));
    if (m < 0 || n < 0 || k < 0) return InvalidValue("m, n or k is negative");
    GPUWIRE_CPU_TRY(CheckLeadingDimension(lda, transa == CblasNoTrans ? m : k,
                                          "lda is less than the rows of A, or than 1"));
    GPUWIRE_CPU_TRY(CheckLeadingDimension(ldb, transb == CblasNoTrans ? k : n,
                                          "ldb is less than the rows of B, or than 1"));
    GPUWIRE_CPU_TRY(CheckLeadingDimension(ldc, m, "ldc is less than m, or than 1"));
    if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
    GPUWIRE_CPU_TRY(CheckFitsInt({m, n, k, lda, ldb, ldc}));
    const auto scale = [=](T beta) {
      for (int64_t column = 0; column < n; ++column) ApplyBeta(m, beta, c + column * ldc, 1);
    };
    const auto product = [=](T alpha, T beta) {
      openblas::Gemm<T>(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);
    };
    return LaunchUpdate<T>(context, alpha_at, a, b, k == 0, beta_at, c, product, scale);
  });
}

}  // namespace

#define GPUWIRE_GEMV(function, T, Api, Index)                                                  \
  cublasStatus_t function(cublasHandle_t handle, cublasOperation_t trans, Index m, Index n,    \
                          const Api* alpha, const Api* a, Index lda, const Api* x, Index incx, \
                          const Api* beta, Api* y, Index incy) {                               \
    return Gemv(handle, trans, m, n, alpha, reinterpret_cast<const T*>(a), lda,                \
                reinterpret_cast<const T*>(x), incx, beta, reinterpret_cast<T*>(y), incy);     \
  }

#define GPUWIRE_GEMM(function, T, Api, Index)                                                    \
  cublasStatus_t function(cublasHandle_t handle, cublasOperation_t transa,                       \
                          cublasOperation_t transb, Index m, Index n, Index k, const Api* alpha, \
                          const Api* a, Index lda, const Api* b, Index ldb, const Api* beta,     \
                          Api* c, Index ldc) {                                                   \
    return Gemm(handle, transa, transb, m, n, k, alpha, reinterpret_cast<const T*>(a), lda,      \
                reinterpret_cast<const T*>(b), ldb, beta, reinterpret_cast<T*>(c), ldc);         \
  }

extern "C" {

GPUWIRE_BLAS_FORMS(GPUWIRE_GEMV, gemv_v2)
GPUWIRE_BLAS_FORMS(GPUWIRE_GEMM, gemm_v2)

}  // extern "C"

}  // namespace gpuwire::cpu::blas
