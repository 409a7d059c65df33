// cuBLAS's routines that change vectors.

#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pass;

template <typename T>
cublasStatus_t Axpy(const cublasContext& context, int64_t n, const T* alpha_at, const T* x,
                    int64_t incx, T* y, int64_t incy) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  if (alpha_at == nullptr) return InvalidValue("alpha is null");
  const Scalar<T> alpha(context, alpha_at);
  if (alpha.IsKnownToBe(0)) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] { GPUWIRE_CBLAS(T, axpy)(n, Pass(alpha.Read()), x, incx, y, incy); });
}

template <typename T, typename Factor>
cublasStatus_t Scal(const cublasContext& context, int64_t n, const Factor* alpha_at, T* x,
                    int64_t incx) {
  if (n <= 0 || incx <= 0) return CUBLAS_STATUS_SUCCESS;
  if (alpha_at == nullptr) return InvalidValue("alpha is null");
  const Scalar<Factor> alpha(context, alpha_at);
  GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {x}));
  return Launch(context, [=] { Multiply(n, alpha.Read(), x, incx); });
}

template <typename T>
cublasStatus_t Copy(const cublasContext& context, int64_t n, const T* x, int64_t incx, T* y,
                    int64_t incy) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] { GPUWIRE_CBLAS(T, copy)(n, x, incx, y, incy); });
}

template <typename T>
cublasStatus_t Swap(const cublasContext& context, int64_t n, T* x, int64_t incx, T* y,
                    int64_t incy) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] { GPUWIRE_CBLAS(T, swap)(n, x, incx, y, incy); });
}

}  // namespace

GPUWIRE_BLAS(ALL, axpy_v2, 6, Axpy<T>)
GPUWIRE_BLAS(ALL, scal_v2, 4, Scal<T>)
GPUWIRE_BLAS_WIDTHS(cublasCsscal_v2, std::complex<float>, 4, Scal<T>)
GPUWIRE_BLAS_WIDTHS(cublasZdscal_v2, std::complex<double>, 4, Scal<T>)
GPUWIRE_BLAS(ALL, copy_v2, 5, Copy<T>)
GPUWIRE_BLAS(ALL, swap_v2, 5, Swap<T>)

}  // namespace gpuwire::cpu::blas
