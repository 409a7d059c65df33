// Matrices in batches, whose members lie a stride apart or are listed in a table on the device.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BLAS_BATCH_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BLAS_BATCH_H_

#include <cstdint>
#include <vector>

#include "server/backend/cpu/blas_types.h"

namespace gpuwire::cpu::blas {

// The members of each operand lie its stride apart: first the two inputs, then the output.
struct Batch {
  static Batch OfTables(int64_t count) { return {.count = count, .tables = true}; }

  [[nodiscard]] cublasStatus_t CheckStrides() const;

  int64_t count = 1;
  int64_t left = 0;
  int64_t right = 0;
  int64_t output = 0;
  bool tables = false;
};

// For the routines in which cuBLAS does not check the count, and then cannot launch its kernel.
[[nodiscard]] inline cublasStatus_t NegativeCount() {
  return Fail(CUBLAS_STATUS_EXECUTION_FAILED, "the size of the batch is negative");
}

// One operand of a batch. A vector is a row, whose leading dimension is the size of its increment.
struct Matrices {
  // For kernels only, and for matrices that are not empty. Faults the device if a table lists a
  // member that is misaligned or leaves its allocation.
  [[nodiscard]] void* Address(int64_t member) const;

  template <typename T>
  [[nodiscard]] T* At(int64_t member) const {
    return static_cast<T*>(Address(member));
  }

  const void* start;
  cudaDataType type;
  int64_t rows;
  int64_t columns;
  int64_t leading;
  int64_t stride;
  bool table;
};

template <typename T>
T* MemberOf(const void* table, int64_t member, int64_t rows, int64_t columns, int64_t leading) {
  return Matrices{table, kType<T>, rows, columns, leading, 0, true}.At<T>(member);
}

// Refuses a table or a first member that is null or misaligned.
cublasStatus_t CheckOperand(const Matrices& matrices);

// A member as OpenBLAS can take it: in place if it holds T and its columns lie apart, else a copy.
template <typename T>
class Staged {
 public:
  Staged(const Matrices& matrices, int64_t member)
      : matrices_(matrices), stored_(matrices.Address(member)) {
    if (matrices.type == kType<T> && matrices.leading >= matrices.rows) return;
    copy_.resize(matrices.rows * matrices.columns);
    ForEach([&](T& element, int64_t index) {
      const std::complex<double> value = LoadAs(matrices.type, stored_, index);
      if constexpr (kIsComplex<T>) {
        element = T(value);
      } else {
        element = T(value.real());
      }
    });
  }

  [[nodiscard]] T* data() { return copy_.empty() ? static_cast<T*>(stored_) : copy_.data(); }
  [[nodiscard]] int64_t leading() const {
    return copy_.empty() ? matrices_.leading : matrices_.rows;
  }

  // For an output, of which only a 16-bit one is ever copied.
  void WriteBack() {
    if constexpr (std::is_same_v<T, float>) {
      if (copy_.empty()) return;
      ForEach([&](T element, int64_t i) { StoreShort(matrices_.type, element, stored_, i); });
    }
  }

 private:
  template <typename Visit>
  void ForEach(const Visit& visit) {
    for (int64_t j = 0; j < matrices_.columns; ++j) {
      for (int64_t i = 0; i < matrices_.rows; ++i) {
        visit(copy_[i + j * matrices_.rows], i + j * matrices_.leading);
      }
    }
  }

  Matrices matrices_;
  void* stored_;
  std::vector<T> copy_;
};

}  // namespace gpuwire::cpu::blas

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BLAS_BATCH_H_
