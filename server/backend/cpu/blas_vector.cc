// cuBLAS's routines that change vectors.

#include <utility>

#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/blas_types.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pass;

template <typename T>
cublasStatus_t Axpy(const cublasContext& context, int64_t n, const Wide<T>* alpha_at, const T* x,
                    int64_t incx, T* y, int64_t incy) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  if (alpha_at == nullptr) return InvalidValue("alpha is null");
  const Scalar<Wide<T>> alpha(context, alpha_at);
  if (alpha.IsKnownToBe(0)) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] {
    const Wide<T> factor = alpha.Read();
    if constexpr (kIsShort<T>) {
      const Strided from(n, x, incx);
      const Strided to(n, y, incy);
      for (int64_t i = 0; i < n; ++i) to[i] = factor * Widen(from[i]) + Widen(to[i]);
    } else {
      GPUWIRE_CBLAS(T, axpy)(n, Pass(factor), x, incx, y, incy);
    }
  });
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
  return Launch(context, [=] {
    if constexpr (kIsShort<T>) {
      for (int64_t i = 0; i < n; ++i) Strided(n, y, incy)[i] = Strided(n, x, incx)[i];
    } else {
      GPUWIRE_CBLAS(T, copy)(n, x, incx, y, incy);
    }
  });
}

template <typename T>
cublasStatus_t Swap(const cublasContext& context, int64_t n, T* x, int64_t incx, T* y,
                    int64_t incy) {
  if (n <= 0) return CUBLAS_STATUS_SUCCESS;
  GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  return Launch(context, [=] {
    if constexpr (kIsShort<T>) {
      for (int64_t i = 0; i < n; ++i) std::swap(Strided(n, x, incx)[i], Strided(n, y, incy)[i]);
    } else {
      GPUWIRE_CBLAS(T, swap)(n, x, incx, y, incy);
    }
  });
}

cublasStatus_t AxpyEx(const cublasContext& context, int64_t n, const void* alpha,
                      cudaDataType alpha_type, const void* x, cudaDataType x_type, int64_t incx,
                      void* y, cudaDataType y_type, int64_t incy, cudaDataType execution) {
  GPUWIRE_CPU_TRY(CheckKnown({alpha_type, x_type, y_type, execution}));
  const bool fit = y_type == x_type && alpha_type == execution && execution == WideType(x_type);
  return WithType(x_type, fit, [&]<typename T>(T) {
    return Axpy(context, n, static_cast<const Wide<T>*>(alpha), static_cast<const T*>(x), incx,
                static_cast<T*>(y), incy);
  });
}

cublasStatus_t ScalEx(const cublasContext& context, int64_t n, const void* alpha,
                      cudaDataType alpha_type, void* x, cudaDataType x_type, int64_t incx,
                      cudaDataType execution) {
  GPUWIRE_CPU_TRY(CheckKnown({alpha_type, x_type, execution}));
  const bool fit = alpha_type == execution && execution == WideType(x_type);
  return WithType(x_type, fit, [&]<typename T>(T) {
    return Scal(context, n, static_cast<const Wide<T>*>(alpha), static_cast<T*>(x), incx);
  });
}

cublasStatus_t CopyEx(const cublasContext& context, int64_t n, const void* x, cudaDataType x_type,
                      int64_t incx, void* y, cudaDataType y_type, int64_t incy) {
  return WithType(x_type, y_type == x_type, [&]<typename T>(T) {
    return Copy(context, n, static_cast<const T*>(x), incx, static_cast<T*>(y), incy);
  });
}

cublasStatus_t SwapEx(const cublasContext& context, int64_t n, void* x, cudaDataType x_type,
                      int64_t incx, void* y, cudaDataType y_type, int64_t incy) {
  return WithType(x_type, y_type == x_type, [&]<typename T>(T) {
    return Swap(context, n, static_cast<T*>(x), incx, static_cast<T*>(y), incy);
  });
}

}  // namespace

GPUWIRE_BLAS(ALL, axpy_v2, 6, Axpy<T>)
GPUWIRE_BLAS(ALL, scal_v2, 4, Scal<T>)
GPUWIRE_BLAS_WIDTHS(cublasCsscal_v2, std::complex<float>, 4, Scal<T>)
GPUWIRE_BLAS_WIDTHS(cublasZdscal_v2, std::complex<double>, 4, Scal<T>)
GPUWIRE_BLAS(ALL, copy_v2, 5, Copy<T>)
GPUWIRE_BLAS(ALL, swap_v2, 5, Swap<T>)
GPUWIRE_BLAS_WIDTHS(cublasAxpyEx, void, 10, AxpyEx)
GPUWIRE_BLAS_WIDTHS(cublasScalEx, void, 7, ScalEx)
GPUWIRE_BLAS_WIDTHS(cublasCopyEx, void, 7, CopyEx)
GPUWIRE_BLAS_WIDTHS(cublasSwapEx, void, 7, SwapEx)

}  // namespace gpuwire::cpu::blas
