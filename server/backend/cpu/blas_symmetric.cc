// cuBLAS's products with a symmetric or Hermitian matrix. A real matrix counts as Hermitian.

#include "server/backend/cpu/blas_arguments.h"
#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pass;

// y += alpha * A * x for a complex symmetric matrix, which CBLAS lacks.
template <typename T>
void AddSymmetricProduct(Triangle shape, T alpha, const T* a, Strided<const T> x, Strided<T> y) {
  for (int64_t j = 0; j < shape.n; ++j) {
    for (int64_t i = shape.Begin(j); i < shape.End(j); ++i) {
      const T element = alpha * a[i + j * shape.leading];
      y[i] += element * x[j];
      if (i != j) y[j] += element * x[i];
    }
  }
}

template <typename T>
cublasStatus_t ApplyToVector(const cublasContext& context, Triangle shape, const T* alpha_at,
                             const T* a, const T* x, int64_t incx, const T* beta_at, T* y,
                             int64_t incy, bool hermitian = true) {
  const int64_t n = shape.n;
  Arguments arguments;
  const CBLAS_UPLO uplo = shape.Check(arguments);
  arguments.Vector(n, incx);
  arguments.Vector(n, incy);
  GPUWIRE_CPU_TRY(arguments.status());
  if (n == 0) return CUBLAS_STATUS_SUCCESS;
  return LaunchVectorUpdate(context, alpha_at, a, x, beta_at, n, y, incy, [=](T alpha) {
    const auto run = [&](auto routine, auto... matrix) {
      routine(CblasColMajor, uplo, n, matrix..., x, incx, Pass(T{1}), y, incy);
    };
    if (kIsComplex<T> && !hermitian) {
      AddSymmetricProduct<T>(shape, alpha, a, {n, x, incx}, {n, y, incy});
    } else if (shape.storage == Triangle::kFull) {
      run(GPUWIRE_CBLAS_OR(T, symv, hemv), Pass(alpha), a, shape.leading);
    } else if (shape.storage == Triangle::kBand) {
      run(GPUWIRE_CBLAS_OR(T, sbmv, hbmv), shape.diagonals, Pass(alpha), a, shape.leading);
    } else {
      run(GPUWIRE_CBLAS_OR(T, spmv, hpmv), Pass(alpha), a);
    }
  });
}

template <typename T>
cublasStatus_t Symv(const cublasContext& context, cublasFillMode_t fill, int64_t n, const T* alpha,
                    const T* a, int64_t lda, const T* x, int64_t incx, const T* beta, T* y,
                    int64_t incy, bool hermitian) {
  if (n == 0 && lda == 0) lda = 1;  // cuBLAS allows it here alone.
  return ApplyToVector(context, {Triangle::kFull, fill, n, lda}, alpha, a, x, incx, beta, y, incy,
                       hermitian);
}

template <typename T>
cublasStatus_t Sbmv(const cublasContext& context, cublasFillMode_t fill, int64_t n, int64_t k,
                    const T* alpha, const T* a, int64_t lda, const T* x, int64_t incx,
                    const T* beta, T* y, int64_t incy) {
  return ApplyToVector(context, {Triangle::kBand, fill, n, lda, k}, alpha, a, x, incx, beta, y,
                       incy);
}

template <typename T>
cublasStatus_t Spmv(const cublasContext& context, cublasFillMode_t fill, int64_t n, const T* alpha,
                    const T* a, const T* x, int64_t incx, const T* beta, T* y, int64_t incy) {
  return ApplyToVector(context, {Triangle::kPacked, fill, n}, alpha, a, x, incx, beta, y, incy);
}

template <typename T>
cublasStatus_t Symm(const cublasContext& context, cublasSideMode_t side_mode, cublasFillMode_t fill,
                    int64_t m, int64_t n, const T* alpha_at, const T* a, int64_t lda, const T* b,
                    int64_t ldb, const T* beta_at, T* c, int64_t ldc, bool hermitian) {
  Arguments arguments;
  const CBLAS_SIDE side = arguments.Side(side_mode);
  const CBLAS_UPLO uplo = arguments.Fill(fill);
  arguments.Beside(side, m, n, lda, ldb, ldc);
  GPUWIRE_CPU_TRY(arguments.status());
  if (m == 0 || n == 0) return CUBLAS_STATUS_SUCCESS;
  const auto routine = hermitian ? GPUWIRE_CBLAS_OR(T, symm, hemm) : GPUWIRE_CBLAS(T, symm);
  const auto scale = [=](T beta) { ScaleMatrix(m, n, beta, c, ldc); };
  const auto product = [=](T alpha, T beta) {
    routine(CblasColMajor, side, uplo, m, n, Pass(alpha), a, lda, b, ldb, Pass(beta), c, ldc);
  };
  return LaunchUpdate(context, alpha_at, a, b, /*empty=*/false, beta_at, c, product, scale);
}

}  // namespace

GPUWIRE_BLAS(ALL, symv_v2, 10, Symv<T>, /*hermitian=*/false)
GPUWIRE_BLAS(COMPLEX, hemv_v2, 10, Symv<T>, /*hermitian=*/true)
GPUWIRE_BLAS(REAL, sbmv_v2, 11, Sbmv<T>)
GPUWIRE_BLAS(COMPLEX, hbmv_v2, 11, Sbmv<T>)
GPUWIRE_BLAS(REAL, spmv_v2, 9, Spmv<T>)
GPUWIRE_BLAS(COMPLEX, hpmv_v2, 9, Spmv<T>)
GPUWIRE_BLAS(ALL, symm_v2, 12, Symm<T>, /*hermitian=*/false)
GPUWIRE_BLAS(COMPLEX, hemm_v2, 12, Symm<T>, /*hermitian=*/true)

}  // namespace gpuwire::cpu::blas
