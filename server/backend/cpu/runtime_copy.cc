// The runtime's copies and memsets, which wait for their stream where CUDA's do.

#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "server/backend/cpu/memory_pool.h"
#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

// An asynchronous upload from pageable memory is set aside up to this size; a larger one waits.
constexpr size_t kMaxStagedBytes = size_t{64} << 10;

enum class Place : uint8_t { kPageable, kPinned, kDevice };
enum class Mode : uint8_t { kSynchronous, kAsynchronous };

struct Rows {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch;
  size_t width;
  size_t height;

  void Copy() const {
    for (size_t row = 0; row < height; ++row) {
      std::memmove(static_cast<std::byte*>(to) + row * to_pitch,
                   static_cast<const std::byte*>(from) + row * from_pitch, width);
    }
  }
};

// Finds where `height` rows lie, and checks them against their allocation.
cudaError_t Locate(const void* start, size_t pitch, size_t width, size_t height, bool needs_device,
                   Place& place) {
  if (start == nullptr) return InvalidValue("a pointer is null");
  if (width > pitch) {
    return Fail(height == 1 ? cudaErrorInvalidValue : cudaErrorInvalidPitchValue,
                "the width exceeds a pitch");
  }
  size_t span = 0;
  if (__builtin_mul_overflow(height - 1, pitch, &span) ||
      __builtin_add_overflow(span, width, &span)) {
    return InvalidValue("the range does not fit the address space");
  }
  place = Place::kDevice;
  size_t room = MemoryPool::Device().RoomAt(start);
  if (room == 0) {
    place = Place::kPinned;
    room = MemoryPool::Pinned().RoomAt(start);
  }
  if (room == 0) {
    place = Place::kPageable;
    return needs_device ? InvalidValue("a device pointer lies in no allocation") : cudaSuccess;
  }
  return span <= room ? cudaSuccess : InvalidValue("the range leaves its allocation");
}

void EnqueueStaged(const StreamRef& stream, Rows rows) {
  std::vector<std::byte> staged(rows.width * rows.height);
  Rows{staged.data(), rows.width, rows.from, rows.from_pitch, rows.width, rows.height}.Copy();
  Enqueue(stream, [rows, staged = std::move(staged)] {
    Rows{rows.to, rows.to_pitch, staged.data(), rows.width, rows.width, rows.height}.Copy();
  });
}

cudaError_t Copy(const Rows& rows, cudaMemcpyKind kind, cudaStream_t handle, Mode mode) {
  return WithStream(handle, [&](const StreamRef& stream) {
    if (rows.width == 0 || rows.height == 0) return cudaSuccess;
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault) {
      return Fail(cudaErrorInvalidMemcpyDirection, "the kind is not a cudaMemcpyKind");
    }
    const bool both = kind == cudaMemcpyDeviceToDevice;
    Place to{};
    Place from{};
    GPUWIRE_CPU_TRY(Locate(rows.to, rows.to_pitch, rows.width, rows.height,
                           both || kind == cudaMemcpyHostToDevice, to));
    GPUWIRE_CPU_TRY(Locate(rows.from, rows.from_pitch, rows.width, rows.height,
                           both || kind == cudaMemcpyDeviceToHost, from));

    const auto between = [&](Place a, Place b) {
      return (from == a && to == b) || (from == b && to == a);
    };
    const bool may_return = mode == Mode::kAsynchronous;
    if (may_return && from == Place::kPageable && to == Place::kDevice &&
        rows.width * rows.height <= kMaxStagedBytes) {
      EnqueueStaged(stream, rows);
      return cudaSuccess;
    }
    const Marker copied = Enqueue(stream, [rows] { rows.Copy(); });
    if (between(Place::kDevice, Place::kDevice)) return cudaSuccess;
    if (may_return && between(Place::kDevice, Place::kPinned)) return cudaSuccess;
    return Wait({copied});
  });
}

cudaError_t Set(void* to, int value, size_t count, cudaStream_t handle, Mode mode) {
  return WithStream(handle, [&](const StreamRef& stream) {
    if (count == 0) return cudaSuccess;
    Place place{};
    GPUWIRE_CPU_TRY(Locate(to, count, count, 1, /*needs_device=*/true, place));
    const Marker done = Enqueue(stream, [=] { std::memset(to, value, count); });
    return mode == Mode::kSynchronous && place == Place::kPinned ? Wait({done}) : cudaSuccess;
  });
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t count, cudaMemcpyKind kind) {
  return cudaMemcpy2D(to, count, from, count, count, 1, kind);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(to, count, from, count, count, 1, kind, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return Copy({to, to_pitch, from, from_pitch, width, height}, kind, nullptr, Mode::kSynchronous);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return Copy({to, to_pitch, from, from_pitch, width, height}, kind, stream, Mode::kAsynchronous);
}

cudaError_t cudaMemset(void* to, int value, size_t count) {
  return Set(to, value, count, nullptr, Mode::kSynchronous);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t count, cudaStream_t stream) {
  return Set(to, value, count, stream, Mode::kAsynchronous);
}

}  // extern "C"

}  // namespace gpuwire::cpu
