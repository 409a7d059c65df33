#include "server/backend/cpu/blas.h"

#include <climits>
#include <utility>

#include "server/backend/cpu/kernel.h"

namespace gpuwire::cpu::blas {

cublasStatus_t Launch(const cublasContext& context, std::function<void()> kernel) {
  return LaunchKernel(context.stream, std::move(kernel)) ? CUBLAS_STATUS_SUCCESS
                                                         : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t CheckFitsInt(std::initializer_list<int64_t> values) {
  for (const int64_t value : values) {
    if (value > INT_MAX || value < -INT_MAX) {
      return Fail(CUBLAS_STATUS_NOT_SUPPORTED,
                  "the CPU backend takes sizes below 2^31, and vectors that span less than 2^30");
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t CheckVectorFitsInt(int64_t n, int64_t increment) {
  GPUWIRE_CPU_TRY(CheckFitsInt({n, increment}));
  return CheckFitsInt({(n - 1) * increment * 2});  // OpenBLAS counts a complex element as two.
}

cublasStatus_t CheckOperands(size_t element_size, std::initializer_list<const void*> operands) {
  for (const void* operand : operands) {
    if (operand == nullptr) return InvalidValue("a vector or matrix is null");
    if (reinterpret_cast<uintptr_t>(operand) % element_size != 0) {
      return Fail(CUBLAS_STATUS_NOT_SUPPORTED, "a vector or matrix is not aligned to its elements");
    }
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t CheckVectors(size_t element_size, int64_t n, const void* x, int64_t incx,
                            const void* y, int64_t incy) {
  GPUWIRE_CPU_TRY(CheckOperands(element_size, {x, y}));
  GPUWIRE_CPU_TRY(CheckVectorFitsInt(n, incx));
  return CheckVectorFitsInt(n, incy);
}

}  // namespace gpuwire::cpu::blas
