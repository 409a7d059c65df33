// cuBLAS's routines that reduce vectors to a number.

#include <memory>

#include "server/backend/cpu/blas_export.h"
#include "server/backend/cpu/openblas.h"

namespace gpuwire::cpu::blas {
namespace {

using openblas::Pick;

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
  return Deliver(context, result, [=] { return empty ? Result{} : routine(n, x, incx); });
}

template <typename T>
cublasStatus_t Nrm2(const cublasContext& context, int64_t n, const T* x, int64_t incx,
                    Real<T>* result) {
  return Reduce(context, n, x, incx, result,
                Pick<T>(cblas_snrm2, cblas_dnrm2, cblas_scnrm2, cblas_dznrm2));
}

template <typename T>
cublasStatus_t Asum(const cublasContext& context, int64_t n, const T* x, int64_t incx,
                    Real<T>* result) {
  return Reduce(context, n, x, incx, result,
                Pick<T>(cblas_sasum, cblas_dasum, cblas_scasum, cblas_dzasum));
}

template <typename T, typename Index>
cublasStatus_t Amax(const cublasContext& context, int64_t n, const T* x, int64_t incx,
                    Index* result, bool smallest) {
  const auto routine = smallest ? Pick<T>(cblas_isamin, cblas_idamin, cblas_icamin, cblas_izamin)
                                : Pick<T>(cblas_isamax, cblas_idamax, cblas_icamax, cblas_izamax);
  // CBLAS counts from 0, and cuBLAS from 1.
  return Reduce(context, n, x, incx, result,
                [=](auto... vector) { return static_cast<Index>(routine(vector...) + 1); });
}

template <typename T>
cublasStatus_t Dot(const cublasContext& context, int64_t n, const T* x, int64_t incx, const T* y,
                   int64_t incy, T* result, bool conjugate = false) {
  if (n > 0) GPUWIRE_CPU_TRY(CheckVectors(sizeof(T), n, x, incx, y, incy));
  const auto routine =
      conjugate ? GPUWIRE_CBLAS_OR(T, dot, dotc_sub) : GPUWIRE_CBLAS_OR(T, dot, dotu_sub);
  return Deliver(context, result, [=] {
    T sum{};
    if (n <= 0) return sum;
    if constexpr (kIsComplex<T>) {
      routine(n, x, incx, y, incy, &sum);
    } else {
      sum = routine(n, x, incx, y, incy);
    }
    return sum;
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

#define GPUWIRE_EXTREMES(prefix, Element)                                       \
  GPUWIRE_BLAS_WIDTHS(prefix##amax_v2, Element, 4, Amax<T>, /*smallest=*/false) \
  GPUWIRE_BLAS_WIDTHS(prefix##amin_v2, Element, 4, Amax<T>, /*smallest=*/true)

GPUWIRE_EXTREMES(cublasIs, float)
GPUWIRE_EXTREMES(cublasId, double)
GPUWIRE_EXTREMES(cublasIc, std::complex<float>)
GPUWIRE_EXTREMES(cublasIz, std::complex<double>)

}  // namespace gpuwire::cpu::blas
