// OpenBLAS's routines, chosen by element type. Matrices are column-major. The caller has checked
// every argument: OpenBLAS reports a bad one only by printing.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_H_
#define GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_H_

#include <cblas.h>

#include <complex>
#include <tuple>
#include <type_traits>

// The form of a routine for the element type T. The second is for a routine whose complex forms
// have a name of their own.
#define GPUWIRE_CBLAS(T, name) GPUWIRE_CBLAS_OR(T, name, name)
#define GPUWIRE_CBLAS_OR(T, real, complex)                                          \
  ::gpuwire::cpu::openblas::Pick<T>(cblas_s##real, cblas_d##real, cblas_c##complex, \
                                    cblas_z##complex)

namespace gpuwire::cpu::openblas {

// Picks among the S, D, C and Z forms of a routine.
template <typename T, typename S, typename D, typename C, typename Z>
constexpr auto Pick(S s, D d, C c, Z z) {
  constexpr int kIndex = std::is_floating_point_v<T> ? (sizeof(T) == sizeof(float) ? 0 : 1)
                                                     : (sizeof(T) == 2 * sizeof(float) ? 2 : 3);
  return std::get<kIndex>(std::tuple(s, d, c, z));
}

// CBLAS takes real scalars by value and complex ones by address, which is good until the end of the
// caller's full expression.
template <typename T>
auto Pass(const T& scalar) {
  if constexpr (std::is_floating_point_v<T>) {
    return scalar;
  } else {
    return &scalar;
  }
}

template <typename T>
void Gemm(CBLAS_TRANSPOSE transa, CBLAS_TRANSPOSE transb, int m, int n, int k, T alpha, const T* a,
          int lda, const T* b, int ldb, T beta, T* c, int ldc) {
  GPUWIRE_CBLAS(T, gemm)(CblasColMajor, transa, transb, m, n, k, Pass(alpha), a, lda, b, ldb,
                         Pass(beta), c, ldc);
}

}  // namespace gpuwire::cpu::openblas

#endif  // GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_H_
