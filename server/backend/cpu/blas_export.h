// Defines cuBLAS's typed functions from NVIDIA's declarations, so that no parameter list is
// repeated here.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BLAS_EXPORT_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BLAS_EXPORT_H_

#include <complex>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include "server/backend/cpu/blas.h"

namespace gpuwire::cpu::blas {

template <size_t I, typename... Parameters>
std::tuple_element_t<I, std::tuple<Parameters...>> ParameterOf(cublasStatus_t (*)(Parameters...));

// A function's type, from that of its _64 twin. Strides are `long long` in both.
template <typename... Parameters>
auto Narrowed(cublasStatus_t (*)(Parameters...)) -> cublasStatus_t (*)(
    std::conditional_t<std::is_same_v<Parameters, int64_t>, int, Parameters>...);

// An argument as routines take it: CUDA's complex numbers become the standard library's.
template <typename T>
T Convert(T argument) {
  return argument;
}
inline auto* Convert(cuComplex* x) { return reinterpret_cast<std::complex<float>*>(x); }
inline auto* Convert(const cuComplex* x) { return reinterpret_cast<const std::complex<float>*>(x); }
inline auto* Convert(cuDoubleComplex* x) { return reinterpret_cast<std::complex<double>*>(x); }
inline auto* Convert(const cuDoubleComplex* x) {
  return reinterpret_cast<const std::complex<double>*>(x);
}

}  // namespace gpuwire::cpu::blas

// Defines the forms of `name` in `types` (REAL, COMPLEX or ALL), each with its _64 twin. They have
// `count` parameters after the handle, and call `routine(context, parameters..., more...)`, in
// which T is the element type.
#define GPUWIRE_BLAS(types, ...) GPUWIRE_BLAS_##types(GPUWIRE_BLAS_WIDTHS, __VA_ARGS__)
// The same without twins.
#define GPUWIRE_BLAS_NARROW(types, ...) GPUWIRE_BLAS_##types(GPUWIRE_BLAS_FUNCTION, __VA_ARGS__)

#define GPUWIRE_BLAS_REAL(define, name, ...) \
  define(cublasS##name, float, __VA_ARGS__) define(cublasD##name, double, __VA_ARGS__)
#define GPUWIRE_BLAS_COMPLEX(define, name, ...)           \
  define(cublasC##name, std::complex<float>, __VA_ARGS__) \
      define(cublasZ##name, std::complex<double>, __VA_ARGS__)
#define GPUWIRE_BLAS_ALL(...) GPUWIRE_BLAS_REAL(__VA_ARGS__) GPUWIRE_BLAS_COMPLEX(__VA_ARGS__)

// The same for one function and its twin, and for one alone.
#define GPUWIRE_BLAS_WIDTHS(function, ...) \
  GPUWIRE_BLAS_FUNCTION(function, __VA_ARGS__) GPUWIRE_BLAS_FUNCTION(function##_64, __VA_ARGS__)
#define GPUWIRE_BLAS_FUNCTION(function, ...) GPUWIRE_BLAS_LIKE(function, function, __VA_ARGS__)

// For a function whose name NVIDIA's header overloads in C++, and its twin.
#define GPUWIRE_BLAS_OVERLOADED(function, ...)                            \
  GPUWIRE_BLAS_LIKE(function, Narrowed(function##_64), void, __VA_ARGS__) \
  GPUWIRE_BLAS_FUNCTION(function##_64, void, __VA_ARGS__)

#define GPUWIRE_BLAS_LIKE(function, model, Element, count, routine, ...)                       \
  extern "C" cublasStatus_t function(                                                          \
      cublasHandle_t handle GPUWIRE_EACH_##count(GPUWIRE_BLAS_PARAMETER, model)) {             \
    using T [[maybe_unused]] = Element;                                                        \
    return WithHandle(handle, [&](const cublasContext& context) {                              \
      return routine(context GPUWIRE_EACH_##count(GPUWIRE_BLAS_ARGUMENT, model) __VA_OPT__(, ) \
                         __VA_ARGS__);                                                         \
    });                                                                                        \
  }

#define GPUWIRE_BLAS_PARAMETER(function, i) , decltype(ParameterOf<i>(function)) a##i
#define GPUWIRE_BLAS_ARGUMENT(function, i) , Convert(a##i)

#define GPUWIRE_EACH_4(item, x) item(x, 1) item(x, 2) item(x, 3) item(x, 4)
#define GPUWIRE_EACH_5(item, x) GPUWIRE_EACH_4(item, x) item(x, 5)
#define GPUWIRE_EACH_6(item, x) GPUWIRE_EACH_5(item, x) item(x, 6)
#define GPUWIRE_EACH_7(item, x) GPUWIRE_EACH_6(item, x) item(x, 7)
#define GPUWIRE_EACH_8(item, x) GPUWIRE_EACH_7(item, x) item(x, 8)
#define GPUWIRE_EACH_9(item, x) GPUWIRE_EACH_8(item, x) item(x, 9)
#define GPUWIRE_EACH_10(item, x) GPUWIRE_EACH_9(item, x) item(x, 10)
#define GPUWIRE_EACH_11(item, x) GPUWIRE_EACH_10(item, x) item(x, 11)
#define GPUWIRE_EACH_12(item, x) GPUWIRE_EACH_11(item, x) item(x, 12)
#define GPUWIRE_EACH_13(item, x) GPUWIRE_EACH_12(item, x) item(x, 13)
#define GPUWIRE_EACH_14(item, x) GPUWIRE_EACH_13(item, x) item(x, 14)
#define GPUWIRE_EACH_15(item, x) GPUWIRE_EACH_14(item, x) item(x, 15)
#define GPUWIRE_EACH_16(item, x) GPUWIRE_EACH_15(item, x) item(x, 16)
#define GPUWIRE_EACH_17(item, x) GPUWIRE_EACH_16(item, x) item(x, 17)
#define GPUWIRE_EACH_18(item, x) GPUWIRE_EACH_17(item, x) item(x, 18)
#define GPUWIRE_EACH_19(item, x) GPUWIRE_EACH_18(item, x) item(x, 19)
#define GPUWIRE_EACH_20(item, x) GPUWIRE_EACH_19(item, x) item(x, 20)
#define GPUWIRE_EACH_21(item, x) GPUWIRE_EACH_20(item, x) item(x, 21)
#define GPUWIRE_EACH_22(item, x) GPUWIRE_EACH_21(item, x) item(x, 22)

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BLAS_EXPORT_H_
