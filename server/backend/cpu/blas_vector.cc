// cuBLAS's routines on vectors.

#include "server/backend/cpu/blas.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

template <typename T>
cublasStatus_t Axpy(cublasHandle_t handle, int64_t n, const void* alpha_at, const void* x,
                    int64_t incx, void* y, int64_t incy) {
  return WithHandle(handle, [&](const cublasContext& context) {
    if (n <= 0) return CUBLAS_STATUS_SUCCESS;
    if (alpha_at == nullptr) return InvalidValue("alpha is null");
    const Scalar<T> alpha(context, alpha_at);
    if (alpha.IsKnownToBe(0)) return CUBLAS_STATUS_SUCCESS;
    GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {x, y}));
    GPUWIRE_CPU_TRY(CheckVectorFitsInt(n, incx));
    GPUWIRE_CPU_TRY(CheckVectorFitsInt(n, incy));
    return Launch(context, [=] {
      openblas::Axpy<T>(n, alpha.Read(), static_cast<const T*>(x), incx, static_cast<T*>(y), incy);
    });
  });
}

template <typename T, typename Factor>
cublasStatus_t Scal(cublasHandle_t handle, int64_t n, const void* alpha_at, void* x, int64_t incx) {
  return WithHandle(handle, [&](const cublasContext& context) {
    if (n <= 0 || incx <= 0) return CUBLAS_STATUS_SUCCESS;
    if (alpha_at == nullptr) return InvalidValue("alpha is null");
    const Scalar<Factor> alpha(context, alpha_at);
    GPUWIRE_CPU_TRY(CheckOperands(sizeof(T), {x}));
    return Launch(context, [=] { Multiply(n, alpha.Read(), static_cast<T*>(x), incx); });
  });
}

}  // namespace

#define GPUWIRE_AXPY(function, T, Api, Index)                                             \
  cublasStatus_t function(cublasHandle_t handle, Index n, const Api* alpha, const Api* x, \
                          Index incx, Api* y, Index incy) {                               \
    return Axpy<T>(handle, n, alpha, x, incx, y, incy);                                   \
  }

#define GPUWIRE_SCAL_BY(function, Factor, ApiFactor, T, Api, Index)                       \
  cublasStatus_t function(cublasHandle_t handle, Index n, const ApiFactor* alpha, Api* x, \
                          Index incx) {                                                   \
    return Scal<T, Factor>(handle, n, alpha, x, incx);                                    \
  }

#define GPUWIRE_SCAL(function, T, Api, Index) GPUWIRE_SCAL_BY(function, T, Api, T, Api, Index)

extern "C" {

GPUWIRE_BLAS_FORMS(GPUWIRE_AXPY, axpy_v2)
GPUWIRE_BLAS_FORMS(GPUWIRE_SCAL, scal_v2)
GPUWIRE_BLAS_WIDTHS(GPUWIRE_SCAL_BY, cublasCsscal_v2, float, float, std::complex<float>, cuComplex)
GPUWIRE_BLAS_WIDTHS(GPUWIRE_SCAL_BY, cublasZdscal_v2, double, double, std::complex<double>,
                    cuDoubleComplex)

}  // extern "C"

}  // namespace gpuwire::cpu::blas
