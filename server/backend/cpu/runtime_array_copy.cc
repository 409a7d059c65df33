// The copies that may involve an array. The worker makes all others of that kind from these, after
// checks of its own that give CUDA's statuses; those here keep every access within its memory.

#include "server/backend/cpu/array.h"
#include "server/backend/cpu/copy.h"

namespace gpuwire::cpu {
namespace {

// One side of a copy that may involve an array. Its corner is in bytes and rows.
struct Operand {
  cudaArray_const_t array;
  cudaPos corner;
  Side memory = {};
};

// With `wraps`, the box may go past the end of a row.
cudaError_t Resolve(const Operand& operand, const cudaExtent& box, bool wraps, Side& side) {
  const auto [x, y, z] = operand.corner;
  side = operand.memory;
  if (operand.array != nullptr) {
    Array array;
    GPUWIRE_CPU_TRY(FindArray(operand.array, array));
    const ArrayLayout& layout = array.layout;
    side = {array.data, layout.row_bytes(), layout.rows()};
    const auto within = [](size_t start, size_t count, size_t end) {
      return count <= end && start <= end - count;
    };
    if (!within(y, box.height, side.rows) || !within(z, box.depth, layout.slices()) ||
        !within(x, box.width, side.pitch * (wraps ? side.rows - y : 1))) {
      return InvalidValue("the copy leaves its array");
    }
  }
  size_t offset = 0;
  if (side.start == nullptr || !Offset(side, x, y, z, offset))
    return InvalidValue("a side has no memory there");
  side.start = side.Row(0, 0) + offset;
  return cudaSuccess;
}

cudaError_t CopyOperands(const Operand& to, const Operand& from, const cudaExtent& box,
                         cudaMemcpyKind kind, Queue queue, bool wraps = false) {
  return Guarded([&] {
    Side target{};
    Side source{};
    GPUWIRE_CPU_TRY(Resolve(to, box, wraps, target));
    GPUWIRE_CPU_TRY(Resolve(from, box, wraps, source));
    return Copy(target, source, box, kind, queue);
  });
}

// cudaMemcpy3DParms or cudaMemcpy3DPeerParms, which count in an array's elements.
template <typename Parameters>
cudaError_t Copy3D(const Parameters& p, cudaMemcpyKind kind, Queue queue) {
  Array array;
  if (p.dstArray != nullptr || p.srcArray != nullptr) {
    GPUWIRE_CPU_TRY(
        Guarded([&] { return FindArray(p.dstArray != nullptr ? p.dstArray : p.srcArray, array); }));
  }
  const auto [bytes, side] = array.layout.element();
  const auto operand = [&](cudaArray_const_t handle, cudaPos corner, const cudaPitchedPtr& memory) {
    Array own;
    const size_t scale =
        handle != nullptr && FindArray(handle, own) == cudaSuccess ? own.layout.element().side : 1;
    return Operand{handle,
                   {corner.x / scale * bytes, corner.y / scale, corner.z},
                   {memory.ptr, memory.pitch, memory.ysize}};
  };
  const cudaExtent box = {(p.extent.width + side - 1) / side * bytes,
                          (p.extent.height + side - 1) / side, p.extent.depth};
  return CopyOperands(operand(p.dstArray, p.dstPos, p.dstPtr),
                      operand(p.srcArray, p.srcPos, p.srcPtr), box, kind, queue);
}

cudaError_t Copy3DPeer(const cudaMemcpy3DPeerParms& p, Queue queue) {
  GPUWIRE_CPU_TRY(CheckPeers(p.dstDevice, p.srcDevice));
  return Copy3D(p, cudaMemcpyDeviceToDevice, queue);
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  return CopyOperands({to, {x, y, 0}}, {nullptr, {}, {from, pitch}}, {width, height, 1}, kind,
                      kNow);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from,
                                     size_t pitch, size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return CopyOperands({to, {x, y, 0}}, {nullptr, {}, {from, pitch}}, {width, height, 1}, kind,
                      stream);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
  return CopyOperands({nullptr, {}, {to, pitch}}, {from, {x, y, 0}}, {width, height, 1}, kind,
                      kNow);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                       cudaStream_t stream) {
  return CopyOperands({nullptr, {}, {to, pitch}}, {from, {x, y, 0}}, {width, height, 1}, kind,
                      stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
                                     cudaArray_const_t from, size_t from_x, size_t from_y,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return CopyOperands({to, {to_x, to_y, 0}}, {from, {from_x, from_y, 0}}, {width, height, 1}, kind,
                      kNow);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t count,
                                   cudaMemcpyKind kind) {
  return CopyOperands({to, {to_x, to_y, 0}}, {from, {from_x, from_y, 0}}, {count, 1, 1}, kind, kNow,
                      /*wraps=*/true);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) { return Copy3D(*p, p->kind, kNow); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) {
  return Copy3D(*p, p->kind, stream);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) { return Copy3DPeer(*p, kNow); }

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return Copy3DPeer(*p, stream);
}

}  // extern "C"

}  // namespace gpuwire::cpu
