// cuBLAS's routines that reduce vectors to a number.

#include <memory>
#include <vector>

#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/blas_types.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pick;

// A vector of n > 0 elements as OpenBLAS can read it: 16-bit numbers are copied to floats.
template <typename T>
struct Widened {
  Widened(int64_t n, const T* x, int64_t incx) : increment(kIsShort<T> ? 1 : incx) {
    if constexpr (kIsShort<T>) {
      for (int64_t i = 0; i < n; ++i) copy.push_back(Widen(Strided(n, x, incx)[i]));
      data = copy.data();
    } else {
      data = x;
    }
  }

  std::vector<float> copy;
  const Wide<T>* data;
  int64_t increment;
};

// Queues `compute()`, and stores what it gives. A result on the host is there on return.
template <typename Result, typename Compute>
cublasStatus_t Deliver(const cublasContext& context, Result* result, const Compute& compute) {
  if (result == nullptr) return InvalidValue("the pointer for the result is null");
  if (context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
    return Launch(context, [=] { Store<Result>(compute(), result); });
  }
  const auto value = std::make_shared<Result>();  // The kernel may outlive a wait that fails.
  GPUWIRE_CPU_TRY(Launch(context, [=] { *value = compute(); }));
  if (cudaStreamSynchronize(context.stream) != cudaSuccess) return CUBLAS_STATUS_EXECUTION_FAILED;
  Store(*value, result);
  return CUBLAS_STATUS_SUCCESS;
}

// Gives `routine(n, x, incx)`, or 0 unless both numbers are positive.
template <typename T, typename Result, typename Routine>
cublasStatus_t Reduce(const cublasContext& context, int64_t n, const T* x, int64_t incx,
                      Result* result, Routine routine) {
  const bool empty = n <= 0 || incx <= 0;
  if (!empty) GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, x, incx));
  return Deliver(context, result, [=] {
    if (empty) return Result{};
    const Widened vector(n, x, incx);
    return Result(routine(n, vector.data, vector.increment));
  });
}

template <typename T>
cublasStatus_t Nrm2(const cublasContext& context, int64_t n, const T* x, int64_t incx,
                    Real<T>* result) {
  return Reduce(context, n, x, incx, result,
                Pick<Wide<T>>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2));
}

template <typename T>
cublasStatus_t Asum(const cublasContext& context, int64_t n, const T* x, int64_t incx,
                    Real<Wide<T>>* result) {
  return Reduce(context, n, x, incx, result,
                Pick<Wide<T>>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum));
}

template <typename T, typename Index>
cublasStatus_t Amax(const cublasContext& context, int64_t n, const T* x, int64_t incx,
                    Index* result, bool smallest) {
  const auto routine = smallest
                           ? Pick<Wide<T>>(cblas_isamin, cblas_idamin, cblas_icamin, cblas_izamin)
                           : Pick<Wide<T>>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax);
  // CBLAS counts from 0, and cuBLAS from 1.
  return Reduce(context, n, x, incx, result,
                [=](auto... vector) { return static_cast<Index>(routine(vector...) + 1); });
}

template <typename T>
cublasStatus_t Dot(const cublasContext& context, int64_t n, const T* x, int64_t incx, const T* y,
                   int64_t incy, T* result, bool conjugate = false) {
  if (n > 0) GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  const auto routine = conjugate ? GPUWIRE_CBLAS_OR(Wide<T>, dot, dotc_sub)
                                 : GPUWIRE_CBLAS_OR(Wide<T>, dot, dotu_sub);
  return Deliver(context, result, [=] {
    Wide<T> sum{};
    if (n <= 0) return T(sum);
    const Widened left(n, x, incx);
    const Widened right(n, y, incy);
    if constexpr (kIsComplex<T>) {
      routine(n, left.data, left.increment, right.data, right.increment, &sum);
    } else {
      sum = routine(n, left.data, left.increment, right.data, right.increment);
    }
    return T(sum);
  });
}

cublasStatus_t Nrm2Ex(const cublasContext& context, int64_t n, const void* x, cudaDataType x_type,
                      int64_t incx, void* result, cudaDataType result_type,
                      cudaDataType execution) {
  GPUWIRE_CPU_TRY(CheckKnown({x_type, result_type, execution}));
  const bool fit = result_type == RealType(x_type) && execution == WideType(result_type);
  return WithType(x_type, fit, [&]<typename T>(T) {
    return Nrm2(context, n, static_cast<const T*>(x), incx, static_cast<Real<T>*>(result));
  });
}

cublasStatus_t AsumEx(const cublasContext& context, int64_t n, const void* x, cudaDataType x_type,
                      int64_t incx, void* result, cudaDataType result_type,
                      cudaDataType execution) {
  const bool fit = execution == WideType(x_type) && result_type == RealType(execution);
  return WithType(x_type, fit, [&]<typename T>(T) {
    return Asum(context, n, static_cast<const T*>(x), incx, static_cast<Real<Wide<T>>*>(result));
  });
}

template <typename Index>
cublasStatus_t AmaxEx(const cublasContext& context, int64_t n, const void* x, cudaDataType x_type,
                      int64_t incx, Index* result, bool smallest) {
  return WithType(x_type, /*others_fit=*/true, [&]<typename T>(T) {
    return Amax(context, n, static_cast<const T*>(x), incx, result, smallest);
  });
}

cublasStatus_t DotEx(const cublasContext& context, int64_t n, const void* x, cudaDataType x_type,
                     int64_t incx, const void* y, cudaDataType y_type, int64_t incy, void* result,
                     cudaDataType result_type, cudaDataType execution, bool conjugate) {
  GPUWIRE_CPU_TRY(CheckKnown({x_type, y_type, result_type, execution}));
  const bool fit = y_type == x_type && result_type == x_type && execution == WideType(x_type);
  return WithType(x_type, fit, [&]<typename T>(T) {
    return Dot(context, n, static_cast<const T*>(x), incx, static_cast<const T*>(y), incy,
               static_cast<T*>(result), conjugate);
  });
}

}  // namespace

GPUWIRE_BLAS(REAL, nrm2_v2, 4, Nrm2<T>)
GPUWIRE_BLAS_WIDTHS(cublasScnrm2_v2, std::complex<float>, 4, Nrm2<T>)
GPUWIRE_BLAS_WIDTHS(cublasDznrm2_v2, std::complex<double>, 4, Nrm2<T>)
GPUWIRE_BLAS(REAL, asum_v2, 4, Asum<T>)
GPUWIRE_BLAS_WIDTHS(cublasScasum_v2, std::complex<float>, 4, Asum<T>)
GPUWIRE_BLAS_WIDTHS(cublasDzasum_v2, std::complex<double>, 4, Asum<T>)
GPUWIRE_BLAS(REAL, dot_v2, 6, Dot<T>)
GPUWIRE_BLAS(COMPLEX, dotu_v2, 6, Dot<T>)
GPUWIRE_BLAS(COMPLEX, dotc_v2, 6, Dot<T>, /*conjugate=*/true)
GPUWIRE_BLAS_WIDTHS(cublasNrm2Ex, void, 7, Nrm2Ex)
GPUWIRE_BLAS_WIDTHS(cublasAsumEx, void, 7, AsumEx)
GPUWIRE_BLAS_WIDTHS(cublasDotEx, void, 10, DotEx, /*conjugate=*/false)
GPUWIRE_BLAS_WIDTHS(cublasDotcEx, void, 10, DotEx, /*conjugate=*/true)
GPUWIRE_BLAS_WIDTHS(cublasIamaxEx, void, 5, AmaxEx, /*smallest=*/false)
GPUWIRE_BLAS_WIDTHS(cublasIaminEx, void, 5, AmaxEx, /*smallest=*/true)

#define GPUWIRE_EXTREMES(prefix, Element)                                       \
  GPUWIRE_BLAS_WIDTHS(prefix##amax_v2, Element, 4, Amax<T>, /*smallest=*/false) \
  GPUWIRE_BLAS_WIDTHS(prefix##amin_v2, Element, 4, Amax<T>, /*smallest=*/true)

GPUWIRE_EXTREMES(cublasIs, float)
GPUWIRE_EXTREMES(cublasId, double)
GPUWIRE_EXTREMES(cublasIc, std::complex<float>)
GPUWIRE_EXTREMES(cublasIz, std::complex<double>)

}  // namespace gpuwire::cpu::blas
