// A bit for each element of a tensor, in device memory: what a forward call has let through.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BIT_MASK_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BIT_MASK_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "server/backend/cpu/dnn_descriptors.h"

namespace gpuwire::cpu::dnn {

class BitMask {
 public:
  // Whole words, as cuDNN's dropout has.
  static size_t SizeFor(const Layout& tensor) {
    return ((std::max<int64_t>(Count(tensor.rank, tensor.dims), 1) - 1) / 32 + 1) * 4;
  }

  static cudnnStatus_t Check(const Layout& tensor, const void* memory, size_t size,
                             cudnnStatus_t failure) {
    if (memory != nullptr && size >= SizeFor(tensor)) return CUDNN_STATUS_SUCCESS;
    return Fail(failure, "the reserve space is null, or smaller than its query gives");
  }

  explicit BitMask(void* memory) : bytes_(static_cast<uint8_t*>(memory)) {}

  // Each starts at the first bit, and moves on by one.
  bool Read() {
    const bool bit = (bytes_[place_ / 8] >> (place_ % 8) & 1) != 0;
    ++place_;
    return bit;
  }
  void Write(bool bit) {
    if (place_ % 8 == 0) bytes_[place_ / 8] = 0;
    bytes_[place_ / 8] |= (bit ? 1 : 0) << (place_ % 8);
    ++place_;
  }

 private:
  uint8_t* bytes_;
  int64_t place_ = 0;
};

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BIT_MASK_H_
