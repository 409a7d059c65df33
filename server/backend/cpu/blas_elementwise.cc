// cuBLAS's sums, scalings and packing of matrices, which are no part of CBLAS.

#include "server/backend/cpu/blas_arguments.h"
#include "server/backend/cpu/blas_export.h"

namespace gpuwire::cpu::blas {
namespace {

// An element of factor * op(A). A is not read if the factor is 0.
template <typename T>
T Term(T factor, CBLAS_TRANSPOSE trans, const T* a, int64_t leading, int64_t i, int64_t j) {
  if (factor == T{}) return T{};
  if (trans == CblasNoTrans) return factor * a[i + j * leading];
  return factor * (trans == CblasTrans ? a[j + i * leading] : Conjugate(a[j + i * leading]));
}

template <typename T>
cublasStatus_t Geam(const cublasContext& context, cublasOperation_t operation_a,
                    cublasOperation_t operation_b, int64_t m, int64_t n, const T* alpha_at,
                    const T* a, int64_t lda, const T* beta_at, const T* b, int64_t ldb, T* c,
                    int64_t ldc) {
  Arguments arguments;
  const CBLAS_TRANSPOSE transa = arguments.Operation(operation_a);
  const CBLAS_TRANSPOSE transb = arguments.Operation(operation_b);
  arguments.Sizes({m, n});
  arguments.Leading(lda, transa == CblasNoTrans ? m : n,
                    "lda is less than the rows of A, or than 1");
  arguments.Leading(ldb, transb == CblasNoTrans ? m : n,
                    "ldb is less than the rows of B, or than 1");
  arguments.Leading(ldc, m, "ldc is less than m, or than 1");
  GPUWIRE_CPU_TRY(arguments.status());
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  if ((a == c && (transa != CblasNoTrans || lda != ldc)) ||
      (b == c && (transb != CblasNoTrans || ldb != ldc))) {
    return InvalidValue("an input that is also C is transposed, or has another leading dimension");
  }
  if (alpha_at == nullptr || beta_at == nullptr) return InvalidValue("alpha or beta is null");
  const Scalar<T> alpha(context, alpha_at);
  const Scalar<T> beta(context, beta_at);
  GPUWIRE_CPU_TRY(
      CheckOperands(sizeof(T), {alpha.IsKnownToBe(0) ? c : a, beta.IsKnownToBe(0) ? c : b, c}));
  return Launch(context, [=] {
    const T first = alpha.Read();
    const T second = beta.Read();
    for (int64_t j = 0; j < n; ++j) {
      for (int64_t i = 0; i < m; ++i) {
        c[i + j * ldc] = Term(first, transa, a, lda, i, j) + Term(second, transb, b, ldb, i, j);
      }
    }
  });
}

template <typename T>
cublasStatus_t Dgmm(const cublasContext& context, cublasSideMode_t side, int64_t m, int64_t n,
                    const T* a, int64_t lda, const T* x, int64_t incx, T* c, int64_t ldc) {
  Arguments arguments;
  const bool left = arguments.Side(side) == CblasLeft;
  arguments.Sizes({m, n});
  arguments.Leading(lda, m, "lda is less than m, or than 1");
  arguments.Leading(ldc, m, "ldc is less than m, or than 1");
  if (incx != 0) arguments.Vector(left ? m : n, incx);
  GPUWIRE_CPU_TRY(arguments.status());
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {a, x, c}));
  return Launch(context, [=] {
    const Strided diagonal(left ? m : n, x, incx);
    for (int64_t j = 0; j < n; ++j) {
      for (int64_t i = 0; i < m; ++i) c[i + j * ldc] = a[i + j * lda] * diagonal[left ? i : j];
    }
  });
}

// Calls `copy(index in the matrix, index in the packed triangle)` for each element of a triangle.
template <typename T, typename Copy>
cublasStatus_t Repack(const cublasContext& context, Triangle shape, const T* from, const T* to,
                      const Copy& copy) {
  Arguments arguments;
  shape.Check(arguments);
  GPUWIRE_CPU_TRY(arguments.status());
  if (shape.n == 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {from, to}));
  return Launch(context, [=] {
    int64_t packed = 0;
    for (int64_t j = 0; j < shape.n; ++j) {
      for (int64_t i = shape.Begin(j); i < shape.End(j); ++i) copy(i + j * shape.leading, packed++);
    }
  });
}

template <typename T>
cublasStatus_t Tpttr(const cublasContext& context, cublasFillMode_t fill, int n, const T* ap, T* a,
                     int lda) {
  return Repack(context, {Triangle::kFull, fill, n, lda}, ap, a,
                [=](int64_t full, int64_t packed) { a[full] = ap[packed]; });
}

template <typename T>
cublasStatus_t Trttp(const cublasContext& context, cublasFillMode_t fill, int n, const T* a,
                     int lda, T* ap) {
  return Repack(context, {Triangle::kFull, fill, n, lda}, a, ap,
                [=](int64_t full, int64_t packed) { ap[packed] = a[full]; });
}

}  // namespace

GPUWIRE_BLAS(ALL, geam, 12, Geam<T>)
GPUWIRE_BLAS(ALL, dgmm, 9, Dgmm<T>)
GPUWIRE_BLAS_NARROW(ALL, tpttr, 5, Tpttr<T>)
GPUWIRE_BLAS_NARROW(ALL, trttp, 5, Trttp<T>)

}  // namespace gpuwire::cpu::blas
