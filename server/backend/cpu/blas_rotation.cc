// cuBLAS's plane rotations.

#include "server/backend/cpu/blas_export.h"

namespace gpuwire::cpu::blas {
namespace {

// Replaces each pair (x, y) by (xx * x + xy * y, yx * x + yy * y).
template <typename T, typename Diagonal, typename Cross>
void Transform(int64_t n, Strided<T> x, Strided<T> y, Diagonal xx, Cross xy, Cross yx,
               Diagonal yy) {
  for (int64_t i = 0; i < n; ++i) {
    const T first = x[i];
    x[i] = xx * first + xy * y[i];
    y[i] = yx * first + yy * y[i];
  }
}

// CBLAS has no form with a complex sine.
template <typename T, typename Sine>
cublasStatus_t Rot(const cublasContext& context, int64_t n, T* x, int64_t incx, T* y, int64_t incy,
                   const Real<T>* c_at, const Sine* s_at) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  if (c_at == nullptr || s_at == nullptr) return InvalidValue("c or s is null");
  const Scalar<Real<T>> c(context, c_at);
  const Scalar<Sine> s(context, s_at);
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] {
    Transform<T>(n, {n, x, incx}, {n, y, incy}, c.Read(), s.Read(), -Conjugate(s.Read()), c.Read());
  });
}

}  // namespace

GPUWIRE_BLAS(ALL, rot_v2, 7, Rot<T>)
GPUWIRE_BLAS_WIDTHS(cublasCsrot_v2, std::complex<float>, 7, Rot<T>)
GPUWIRE_BLAS_WIDTHS(cublasZdrot_v2, std::complex<double>, 7, Rot<T>)

}  // namespace gpuwire::cpu::blas
