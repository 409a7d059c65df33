// The LAPACK routines in OpenBLAS, chosen by element type. The caller has checked every argument,
// and no size is zero. Pivots count from 1.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_LAPACK_H_
#define GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_LAPACK_H_

#include <complex>
#include <vector>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#include <lapack.h>

#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::lapack {

using openblas::Pick;

// `trans` is N, T or C.
template <typename T>
void Getrs(char trans, int n, int nrhs, const T* a, int lda, const int* pivots, T* b, int ldb) {
  int info = 0;
  Pick<T>(sgetrs_, dgetrs_, cgetrs_, zgetrs_)(&trans, &n, &nrhs, a, &lda, pivots, b, &ldb, &info,
                                              1);
}

template <typename T>
void Geqrf(int m, int n, T* a, int lda, T* tau) {
  int info = 0;
  std::vector<T> work(n);
  Pick<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(&m, &n, a, &lda, tau, work.data(), &n, &info);
}

// Multiplies C, which is m by nrhs, by the inverse of the Q that Geqrf has left in n columns of A.
template <typename T>
void UndoQ(int m, int n, int nrhs, T* a, int lda, const T* tau, T* c, int ldc) {
  int info = 0;
  std::vector<T> work(nrhs);
  Pick<T>(sormqr_, dormqr_, cunmqr_, zunmqr_)("L", std::is_floating_point_v<T> ? "T" : "C", &m,
                                              &nrhs, &n, a, &lda, tau, c, &ldc, work.data(), &nrhs,
                                              &info, 1, 1);
}

}  // namespace gpuwire::cpu::lapack

#endif  // GPUWIRE_SERVER_BACKEND_CPU_OPENBLAS_LAPACK_H_
