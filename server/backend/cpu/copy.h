// What the runtime's copies share.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_COPY_H_
#define GPUWIRE_SERVER_BACKEND_CPU_COPY_H_

#include <cstddef>
#include <optional>

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {

// The stream of an asynchronous call.
using Queue = std::optional<cudaStream_t>;
inline constexpr Queue kNow = std::nullopt;

// Where a box of bytes lies.
struct Side {
  [[nodiscard]] std::byte* Row(size_t y, size_t z) const {
    return static_cast<std::byte*>(const_cast<void*>(start)) + (z * rows + y) * pitch;
  }

  const void* start;
  size_t pitch;
  size_t rows = 0;  // From one slice to the next.
};

// The offset of a byte. False if it is beyond the address space.
bool Offset(const Side& side, size_t x, size_t y, size_t z, size_t& offset);

// Each is the whole body of an exported function. The box's width is in bytes.
cudaError_t CheckPeers(int to, int from);
cudaError_t Copy(const Side& target, const Side& source, const cudaExtent& box, cudaMemcpyKind kind,
                 Queue queue);
// Repeats the low `bytes` bytes of `value`. The width is a multiple of that.
cudaError_t Fill(const Side& to, uint32_t value, size_t bytes, const cudaExtent& box, Queue queue);

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_COPY_H_
