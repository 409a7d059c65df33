// The runtime's copies and memsets, which wait for their stream where CUDA's do.

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>
#include <vector>

#include "server/backend/cpu/copy.h"
#include "server/backend/cpu/device.h"

namespace gpuwire::cpu {
namespace {

// An asynchronous upload from pageable memory is set aside up to this size; a larger one waits.
constexpr size_t kMaxStagedBytes = size_t{64} << 10;

enum class Place : uint8_t { kPageable, kPinned, kDevice };

template <typename Visitor>
void ForEachRow(const cudaExtent& box, const Visitor& visit) {
  for (size_t z = 0; z < box.depth; ++z) {
    for (size_t y = 0; y < box.height; ++y) visit(y, z);
  }
}

void CopyRows(const Side& to, const Side& from, const cudaExtent& box) {
  ForEachRow(box,
             [&](size_t y, size_t z) { std::memmove(to.Row(y, z), from.Row(y, z), box.width); });
}

bool IsEmpty(const cudaExtent& box) { return box.width == 0 || box.height == 0 || box.depth == 0; }

// Finds where a box lies, and checks it against its allocation.
cudaError_t Locate(const Side& side, const cudaExtent& box, bool needs_device, bool writes,
                   Place& place) {
  if (side.start == nullptr) return InvalidValue("a pointer is null");
  if ((box.width > side.pitch && (box.height > 1 || box.depth > 1)) ||
      (box.height > side.rows && box.depth > 1)) {
    return Fail(cudaErrorInvalidPitchValue, "the pitch is so small that rows or slices overlap");
  }
  size_t span = 0;
  if (!Offset(side, box.width, box.height - 1, box.depth - 1, span)) {
    return InvalidValue("the range does not fit the address space");
  }
  place = Place::kDevice;
  size_t room = MemoryPool::Device().RoomAt(side.start);
  if (room == 0) {
    place = Place::kPinned;
    room = MemoryPool::Pinned().RoomAt(side.start);
  }
  if (room == 0) {
    place = Place::kPageable;
    return needs_device ? InvalidValue("a device pointer lies in no allocation") : cudaSuccess;
  }
  if (writes && place == Place::kDevice) room = MemoryPool::Device().RoomAt(side.start, writes);
  return span <= room ? cudaSuccess
                      : InvalidValue("the range leaves its allocation, or is read-only");
}

void EnqueueStaged(const StreamRef& stream, const Side& to, const Side& from,
                   const cudaExtent& box) {
  std::vector<std::byte> staged(box.width * box.height * box.depth);
  CopyRows({staged.data(), box.width, box.height}, from, box);
  Enqueue(stream, [to, box, staged = std::move(staged)] {
    CopyRows(to, {staged.data(), box.width, box.height}, box);
  });
}

cudaError_t Set(const Side& to, int value, const cudaExtent& box, Queue queue) {
  return Fill(to, value, 1, box, queue);
}

cudaError_t CopyPeer(void* to, int to_device, const void* from, int from_device, size_t count,
                     Queue queue) {
  if (count != 0) GPUWIRE_CPU_TRY(CheckPeers(to_device, from_device));
  return Copy({to, count}, {from, count}, {count, 1, 1}, cudaMemcpyDeviceToDevice, queue);
}

}  // namespace

bool Offset(const Side& side, size_t x, size_t y, size_t z, size_t& offset) {
  return !__builtin_mul_overflow(z, side.rows, &offset) &&
         !__builtin_add_overflow(offset, y, &offset) &&
         !__builtin_mul_overflow(offset, side.pitch, &offset) &&
         !__builtin_add_overflow(offset, x, &offset);
}

cudaError_t CheckPeers(int to, int from) {
  return Guarded([&] { return CheckDevice(to != 0 ? to : from); });
}

cudaError_t Copy(const Side& target, const Side& source, const cudaExtent& box, cudaMemcpyKind kind,
                 Queue queue) {
  return WithStream(queue.value_or(nullptr), [&](const StreamRef& stream) {
    if (IsEmpty(box)) return cudaSuccess;
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault) {
      return Fail(cudaErrorInvalidMemcpyDirection, "the kind is not a cudaMemcpyKind");
    }
    const bool both = kind == cudaMemcpyDeviceToDevice;
    Place to{};
    Place from{};
    GPUWIRE_CPU_TRY(
        Locate(target, box, both || kind == cudaMemcpyHostToDevice, /*writes=*/true, to));
    GPUWIRE_CPU_TRY(
        Locate(source, box, both || kind == cudaMemcpyDeviceToHost, /*writes=*/false, from));

    const auto between = [&](Place a, Place b) {
      return (from == a && to == b) || (from == b && to == a);
    };
    if (queue && from == Place::kPageable && to == Place::kDevice &&
        box.width * box.height * box.depth <= kMaxStagedBytes) {
      EnqueueStaged(stream, target, source, box);
      return cudaSuccess;
    }
    const Marker copied = Enqueue(stream, [=] { CopyRows(target, source, box); });
    if (between(Place::kDevice, Place::kDevice)) return cudaSuccess;
    if (queue && between(Place::kDevice, Place::kPinned)) return cudaSuccess;
    return Wait({copied});
  });
}

cudaError_t Fill(const Side& to, uint32_t value, size_t bytes, const cudaExtent& box, Queue queue) {
  return WithStream(queue.value_or(nullptr), [&](const StreamRef& stream) {
    if (IsEmpty(box)) return cudaSuccess;
    if (box.height > to.rows) return InvalidValue("the height exceeds ysize");
    Place place{};
    // Whatever the reason, CUDA has a single status for it.
    if (Locate(to, box, /*needs_device=*/true, /*writes=*/true, place) != cudaSuccess)
      return cudaErrorInvalidValue;
    const Marker done = Enqueue(stream, [=] {
      ForEachRow(box, [&](size_t y, size_t z) {
        std::byte* const row = to.Row(y, z);
        std::memcpy(row, &value, bytes);
        for (size_t done = bytes; done < box.width; done *= 2)
          std::memcpy(row + done, row, std::min(done, box.width - done));
      });
    });
    return !queue && place == Place::kPinned ? Wait({done}) : cudaSuccess;
  });
}

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t count, cudaMemcpyKind kind) {
  return Copy({to, count}, {from, count}, {count, 1, 1}, kind, kNow);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t count, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return Copy({to, count}, {from, count}, {count, 1, 1}, kind, stream);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device,
                           size_t count) {
  return CopyPeer(to, to_device, from, from_device, count, kNow);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t count, cudaStream_t stream) {
  return CopyPeer(to, to_device, from, from_device, count, stream);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
  return Copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, kNow);
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return Copy({to, to_pitch}, {from, from_pitch}, {width, height, 1}, kind, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t count) {
  return Set({to, count, 1}, value, {count, 1, 1}, kNow);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t count, cudaStream_t stream) {
  return Set({to, count, 1}, value, {count, 1, 1}, stream);
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return Set({to, pitch, height}, value, {width, height, 1}, kNow);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream) {
  return Set({to, pitch, height}, value, {width, height, 1}, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent box) {
  return Set({to.ptr, to.pitch, to.ysize}, value, box, kNow);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent box, cudaStream_t stream) {
  return Set({to.ptr, to.pitch, to.ysize}, value, box, stream);
}

}  // extern "C"

}  // namespace gpuwire::cpu
