// What cuBLAS's exported functions share: the handle, scalars, and checks of operands.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BLAS_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BLAS_H_

#include <atomic>
#include <complex>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <type_traits>

#include "common/cuda_api.h"
#include "server/backend/cpu/failure.h"

// Owned by the caller of cublasCreate. Thread-safe. Queued work never refers to it.
struct cublasContext {
  std::atomic<cudaStream_t> stream = nullptr;
  std::atomic<cublasPointerMode_t> pointer_mode = CUBLAS_POINTER_MODE_HOST;
  std::atomic<int> sm_count_target = 0;  // Only reported back.
  // These two permit faster, looser arithmetic, which the backend has no use for.
  std::atomic<cublasMath_t> math_mode = CUBLAS_DEFAULT_MATH;
  std::atomic<cublasAtomicsMode_t> atomics_mode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

namespace gpuwire::cpu::blas {

[[nodiscard]] inline cublasStatus_t InvalidValue(const char* reason) {
  return Invalid<cublasStatus_t>(reason);
}

// Runs the body of an exported function on its handle.
template <typename Body>
cublasStatus_t WithHandle(cublasHandle_t handle, const Body& body) {
  return Guarded([&] {
    if (handle == nullptr) return Fail(CUBLAS_STATUS_NOT_INITIALIZED, "the handle is null");
    return body(*handle);
  });
}

cublasStatus_t Launch(const cublasContext& context, std::function<void()> kernel);

// Refuses values that OpenBLAS's 32-bit interface cannot take.
cublasStatus_t CheckFitsInt(std::initializer_list<int64_t> values);

// The same for a vector of n > 0 elements, and the distance from its first to its last.
cublasStatus_t CheckVectorFitsInt(int64_t n, int64_t increment);

// Refuses operands that are null, or not aligned to their elements.
cublasStatus_t CheckOperands(size_t element_size, std::initializer_list<const void*> operands);

template <typename T>
cublasStatus_t CheckOperand(const T* operand) {
  return CheckOperands(sizeof(T), {operand});
}

// Both checks, for two vectors of n > 0 elements.
cublasStatus_t CheckVectors(size_t element_size, int64_t n, const void* x, int64_t incx,
                            const void* y, int64_t incy);

// Scalars need not be aligned.
template <typename T>
T Load(const void* source) {
  T value;
  std::memcpy(static_cast<void*>(&value), source, sizeof value);
  return value;
}

template <typename T>
void Store(const T& value, void* target) {
  std::memcpy(target, &value, sizeof value);
}

// alpha or beta. One on the host is copied at once; one on the device is read by the kernel.
template <typename T>
class Scalar {
 public:
  // `source` is not null.
  Scalar(const cublasContext& context, const void* source) {
    if (context.pointer_mode == CUBLAS_POINTER_MODE_DEVICE) {
      device_ = source;
    } else {
      value_ = Load<T>(source);
    }
  }

  [[nodiscard]] bool IsKnownToBe(T value) const { return device_ == nullptr && value_ == value; }

  // For kernels only.
  [[nodiscard]] T Read() const { return device_ == nullptr ? value_ : Load<T>(device_); }

 private:
  const void* device_ = nullptr;
  T value_{};
};

template <typename T>
T RealPart(T);
template <typename T>
T RealPart(std::complex<T>);

template <typename T>
using Real = decltype(RealPart(T{}));

template <typename T>
inline constexpr bool kIsComplex = !std::is_same_v<T, Real<T>>;

// Unlike std::conj, it keeps a real number real.
template <typename T>
T Conjugate(T value) {
  if constexpr (kIsComplex<T>) value.imag(-value.imag());
  return value;
}

// A vector of n > 0 elements. With a negative increment, element 0 is the last in memory.
template <typename T>
class Strided {
 public:
  Strided(int64_t n, T* x, int64_t increment)
      : first_(increment < 0 ? x - (n - 1) * increment : x), increment_(increment) {}

  T& operator[](int64_t i) const { return first_[i * increment_]; }

 private:
  T* first_;
  int64_t increment_;
};

// Multiplies n elements by `factor`. Unlike OpenBLAS's scal, whose answer has changed between
// versions, it keeps NaN when the factor is 0.
template <typename T, typename Factor>
void Multiply(int64_t n, Factor factor, T* x, int64_t increment) {
  for (int64_t i = 0; i < n; ++i) {
    if constexpr (kIsComplex<T>) {
      x[i * increment] *= factor;
    } else {
      x[i * increment] = static_cast<Factor>(x[i * increment]) * factor;
    }
  }
}

// Applies beta to n elements of an output, which is not read if beta is 0.
template <typename T, typename Beta>
void ApplyBeta(int64_t n, Beta beta, T* y, int64_t increment) {
  if (beta == Beta{}) {
    for (int64_t i = 0; i < n; ++i) y[i * increment] = T{};
  } else if (beta != Beta{1}) {
    Multiply(n, beta, y, increment);
  }
}

}  // namespace gpuwire::cpu::blas

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BLAS_H_
