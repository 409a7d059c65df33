// The types of numbers that cuBLAS's Ex functions name by a cudaDataType.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BLAS_TYPES_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BLAS_TYPES_H_

#include <complex>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "server/backend/cpu/blas.h"

namespace gpuwire::cpu::blas {

template <typename T>
inline constexpr bool kIsShort = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

// The type in which numbers that are stored as T are computed.
template <typename T>
using Wide = std::conditional_t<kIsShort<T>, float, T>;

template <typename T>
Wide<T> Widen(T value) {
  return static_cast<Wide<T>>(value);
}

// For float, double, their complex forms and __half.
template <typename T>
inline constexpr cudaDataType kType = kIsShort<T>      ? CUDA_R_16F
                                      : kIsComplex<T>  ? (sizeof(T) == 8 ? CUDA_C_32F : CUDA_C_64F)
                                      : sizeof(T) == 4 ? CUDA_R_32F
                                                       : CUDA_R_64F;

// Wide and Real, by name.
cudaDataType WideType(cudaDataType type);
cudaDataType RealType(cudaDataType type);

// These take the types that some routine supports, and the last those of 16 bits.
size_t SizeOf(cudaDataType type);
std::complex<double> LoadAs(cudaDataType type, const void* array, int64_t index);
void StoreShort(cudaDataType type, float value, void* array, int64_t index);

// Some routines call a type that is newer than bfloat16 invalid, and others unsupported.
cublasStatus_t CheckKnown(std::initializer_list<cudaDataType> types);

[[nodiscard]] cublasStatus_t UnsupportedTypes();

// Gives `body(T{})` for the floating-point type T that `type` names, if the call's other types fit.
template <typename Body>
cublasStatus_t WithRealType(cudaDataType type, bool others_fit, const Body& body) {
  if (!others_fit) return UnsupportedTypes();
  if (type == CUDA_R_16F) return body(__half{});
  if (type == CUDA_R_16BF) return body(__nv_bfloat16{});
  if (type == CUDA_R_32F) return body(float{});
  return type == CUDA_R_64F ? body(double{}) : UnsupportedTypes();
}

template <typename Body>
cublasStatus_t WithType(cudaDataType type, bool others_fit, const Body& body) {
  if (others_fit && type == CUDA_C_32F) return body(std::complex<float>{});
  if (others_fit && type == CUDA_C_64F) return body(std::complex<double>{});
  return WithRealType(type, others_fit, body);
}

}  // namespace gpuwire::cpu::blas

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BLAS_TYPES_H_
