// OpenBLAS's routines, chosen by element type. Matrices are column-major. The caller has checked
// every argument: OpenBLAS reports a bad one only by printing.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_H_
#define GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_H_

#include <cblas.h>

#include <complex>
#include <tuple>
#include <type_traits>

namespace gpuwire::cpu::openblas {

// Picks among the S, D, C and Z forms of a routine.
template <typename T, typename S, typename D, typename C, typename Z>
constexpr auto Pick(S s, D d, C c, Z z) {
  constexpr int kIndex = std::is_floating_point_v<T> ? (sizeof(T) == sizeof(float) ? 0 : 1)
                                                     : (sizeof(T) == 2 * sizeof(float) ? 2 : 3);
  return std::get<kIndex>(std::tuple(s, d, c, z));
}

// CBLAS takes real scalars by value and complex ones by address.
template <typename T>
auto Pass(const T& scalar) {
  if constexpr (std::is_floating_point_v<T>) {
    return scalar;
  } else {
    return &scalar;
  }
}

template <typename T>
void Axpy(int n, T alpha, const T* x, int incx, T* y, int incy) {
  Pick<T>(cblas_saxpy, cblas_daxpy, cblas_caxpy, cblas_zaxpy)(n, Pass(alpha), x, incx, y, incy);
}

template <typename T>
void Gemv(CBLAS_TRANSPOSE trans, int m, int n, T alpha, const T* a, int lda, const T* x, int incx,
          T beta, T* y, int incy) {
  Pick<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv)(
      CblasColMajor, trans, m, n, Pass(alpha), a, lda, x, incx, Pass(beta), y, incy);
}

template <typename T>
void Gemm(CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n, int k, T alpha, const T* a,
          int lda, const T* b, int ldb, T beta, T* c, int ldc) {
  Pick<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm)(
      CblasColMajor, transa, transb, m, n, k, Pass(alpha), a, lda, b, ldb, Pass(beta), c, ldc);
}

}  // namespace gpuwire::cpu::openblas

#endif  // GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_H_
