#include "server/backend/cpu/blas_batch.h"

#include "server/backend/cpu/memory_pool.h"
#include "server/backend/cpu/scheduler.h"

namespace gpuwire::cpu::blas {

cublasStatus_t Batch::CheckStrides() const {
  if (count == 1 || tables) return CUBLAS_STATUS_SUCCESS;
  if (output == 0)
    return InvalidValue("the output's stride is 0, so the results would overwrite each other");
  // Memory before an operand's address has not been checked against its allocation.
  if (left >= 0 && right >= 0 && output > 0) return CUBLAS_STATUS_SUCCESS;
  return Fail(CUBLAS_STATUS_NOT_SUPPORTED, "the CPU backend takes no negative stride in a batch");
}

void* Matrices::Address(int64_t member) const {
  const size_t size = SizeOf(type);
  if (!table) return static_cast<char*>(const_cast<void*>(start)) + member * stride * size;
  void* const address = static_cast<void* const*>(start)[member];
  if (DeviceRoomAt(address) / size < static_cast<size_t>((columns - 1) * leading + rows)) {
    throw Fault(cudaErrorIllegalAddress,
                "a cuBLAS batch's table lists an operand that does not fit a live allocation");
  }
  if (reinterpret_cast<uintptr_t>(address) % size != 0) {
    throw Fault(cudaErrorMisalignedAddress,
                "a cuBLAS batch's table lists an operand that is not aligned to its elements");
  }
  return address;
}

cublasStatus_t CheckOperand(const Matrices& matrices) {
  return CheckOperands(matrices.table ? sizeof(void*) : SizeOf(matrices.type), {matrices.start});
}

}  // namespace gpuwire::cpu::blas
