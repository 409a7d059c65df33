// The 2D and 3D copies, and those with an array. Each becomes the operation of runtime_copy.proto
// for its direction. Pitches, positions and kinds are judged here, in the order that CUDA does.

#include <algorithm>

#include "client-cpp/copies.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"
#include "common/cuda_api.h"

namespace gpuwire::client {
namespace {

using wire::ToSlot;

Side Memory(const void* pointer, size_t pitch = 0) { return {false, ToSlot(pointer), pitch}; }

Side Array(cudaArray_const_t array, size_t x, size_t y) {
  return {.is_array = true, .array = array, .corner = {x, y, 0}};
}

class RegionCopy : BoxCopy {
 public:
  explicit RegionCopy(const BoxCopy& copy) : BoxCopy(copy) {}

  cudaError_t Run2D() {
    if (IsEmpty()) return cudaSuccess;
    if (to.Overlaps(box) || from.Overlaps(box)) return RefusePitch();
    if (kind > cudaMemcpyDefault || (to.is_array && Says(kToHost)) ||
        (from.is_array && Says(kFromHost)))
      return RefuseKind();
    if ((to.is_array && to.array == nullptr) || (from.is_array && from.array == nullptr)) {
      // cudaMemcpy2DArrayToArray has another status for its destination.
      const bool odd = !wraps && from.array != nullptr;
      return Refuse(odd ? cudaErrorInvalidValue : cudaErrorInvalidResourceHandle,
                    "an array is null");
    }
    return Send();
  }

  cudaError_t Run3D() {
    if (IsEmpty()) return peer ? Send() : cudaSuccess;
    if (kind > cudaMemcpyDefault) return RefuseKind();
    if (to.is_array == (to.address != 0) || from.is_array == (from.address != 0)) {
      return Refuse(cudaErrorInvalidValue, "each side needs an array or a pointer, and not both");
    }
    if ((to.is_array && kind == cudaMemcpyDeviceToHost) ||
        (from.is_array && kind == cudaMemcpyHostToDevice)) {
      return Refuse(cudaErrorInvalidValue, "kind puts an array on the host");
    }
    const cudaError_t status = CountInBytes();
    return status != cudaSuccess ? status : Send();
  }

 private:
  static constexpr cudaMemcpyKind kToHost = cudaMemcpyDeviceToHost;
  static constexpr cudaMemcpyKind kFromHost = cudaMemcpyHostToDevice;

  bool Says(cudaMemcpyKind host) const { return kind == host || kind == cudaMemcpyHostToHost; }

  cudaError_t Refuse(cudaError_t status, const char* detail) const {
    return static_cast<cudaError_t>(RefuseRuntimeCall(origin.name, status, detail));
  }
  cudaError_t RefusePitch() const {
    return Refuse(cudaErrorInvalidPitchValue,
                  "a pitch is less than the width, or ysize less than the height");
  }
  cudaError_t RefuseKind() const {
    return Refuse(cudaErrorInvalidMemcpyDirection,
                  "kind is no cudaMemcpyKind, or puts an array on the host");
  }

  template <typename... Arguments>
  cudaError_t Call(size_t helper, Arguments... arguments) const {
    return static_cast<cudaError_t>(InvokeAs(origin.name, helper, arguments...).status);
  }

  // With an array, CUDA counts the width and both sides' x in its elements. It compares a pitch
  // with that count.
  cudaError_t CountInBytes() {
    int bytes = 0;
    size_t side = 1;
    for (Side* one : {&to, &from}) {
      if (!one->is_array) continue;
      int own_bytes = 0;
      int own_side = 1;
      if (const cudaError_t status =
              Call(helper::kGetArrayElement, &own_bytes, &own_side, one->array))
        return status;
      if (bytes != 0 && bytes != own_bytes)
        return Refuse(cudaErrorInvalidValue, "the arrays' elements differ in size");
      bytes = own_bytes;
      side = std::max<size_t>(side, own_side);
      one->corner.x /= own_side;
      one->corner.y /= own_side;
    }
    box.width = ((box.width - 1) / side) + 1;
    box.height = ((box.height - 1) / side) + 1;
    if (to.Overlaps(box) || from.Overlaps(box)) return RefusePitch();
    for (size_t* count : {&box.width, &to.corner.x, &from.corner.x}) {
      *count = std::min(*count, kAddressSpace) * std::max(bytes, 1);
    }
    return cudaSuccess;
  }

  cudaError_t Send() { return static_cast<cudaError_t>(BoxCopy::Send()); }
};

cudaError_t Copy2D(Origin origin, Side to, Side from, size_t width, size_t height,
                   cudaMemcpyKind kind) {
  return RegionCopy({origin, to, from, {width, height, 1}, ToSlot(kind)}).Run2D();
}

cudaError_t CopyWrapped(Origin origin, Side to, Side from, size_t count, cudaMemcpyKind kind) {
  return RegionCopy({origin, to, from, {count, 1, 1}, ToSlot(kind), /*wraps=*/true}).Run2D();
}

template <typename Parameters>
cudaError_t Copy3D(Origin origin, const Parameters* p) {
  if (p == nullptr)
    return static_cast<cudaError_t>(
        RefuseRuntimeCall(origin.name, cudaErrorInvalidValue, "p is null"));
  const auto side = [](cudaArray_t array, cudaPos corner, const cudaPitchedPtr& memory) {
    return Side{array != nullptr, ToSlot(memory.ptr), memory.pitch, memory.ysize, array, corner};
  };
  Side to = side(p->dstArray, p->dstPos, p->dstPtr);
  Side from = side(p->srcArray, p->srcPos, p->srcPtr);
  if constexpr (std::is_same_v<Parameters, cudaMemcpy3DParms>) {
    return RegionCopy({origin, to, from, p->extent, ToSlot(p->kind)}).Run3D();
  } else {
    to.device = p->dstDevice;
    from.device = p->srcDevice;
    return RegionCopy({origin, to, from, p->extent, cudaMemcpyDeviceToDevice, false, /*peer=*/true})
        .Run3D();
  }
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy2D(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return Copy2D({__func__}, Memory(dst, dpitch), Memory(src, spitch), width, height, kind);
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dpitch, const void* src, size_t spitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
  return Copy2D({__func__, true, stream}, Memory(dst, dpitch), Memory(src, spitch), width, height,
                kind);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src,
                                size_t spitch, size_t width, size_t height, cudaMemcpyKind kind) {
  return Copy2D({__func__}, Array(dst, wOffset, hOffset), Memory(src, spitch), width, height, kind);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset,
                                     const void* src, size_t spitch, size_t width, size_t height,
                                     cudaMemcpyKind kind, cudaStream_t stream) {
  return Copy2D({__func__, true, stream}, Array(dst, wOffset, hOffset), Memory(src, spitch), width,
                height, kind);
}

cudaError_t cudaMemcpy2DFromArray(void* dst, size_t dpitch, cudaArray_const_t src, size_t wOffset,
                                  size_t hOffset, size_t width, size_t height,
                                  cudaMemcpyKind kind) {
  return Copy2D({__func__}, Memory(dst, dpitch), Array(src, wOffset, hOffset), width, height, kind);
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* dst, size_t dpitch, cudaArray_const_t src,
                                       size_t wOffset, size_t hOffset, size_t width, size_t height,
                                       cudaMemcpyKind kind, cudaStream_t stream) {
  return Copy2D({__func__, true, stream}, Memory(dst, dpitch), Array(src, wOffset, hOffset), width,
                height, kind);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                     cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                     size_t width, size_t height, cudaMemcpyKind kind) {
  return Copy2D({__func__}, Array(dst, wOffsetDst, hOffsetDst), Array(src, wOffsetSrc, hOffsetSrc),
                width, height, kind);
}

cudaError_t cudaMemcpyToArray(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src,
                              size_t count, cudaMemcpyKind kind) {
  return CopyWrapped({__func__}, Array(dst, wOffset, hOffset), Memory(src), count, kind);
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t dst, size_t wOffset, size_t hOffset, const void* src,
                                   size_t count, cudaMemcpyKind kind, cudaStream_t stream) {
  return CopyWrapped({__func__, true, stream}, Array(dst, wOffset, hOffset), Memory(src), count,
                     kind);
}

cudaError_t cudaMemcpyFromArray(void* dst, cudaArray_const_t src, size_t wOffset, size_t hOffset,
                                size_t count, cudaMemcpyKind kind) {
  return CopyWrapped({__func__}, Memory(dst), Array(src, wOffset, hOffset), count, kind);
}

cudaError_t cudaMemcpyFromArrayAsync(void* dst, cudaArray_const_t src, size_t wOffset,
                                     size_t hOffset, size_t count, cudaMemcpyKind kind,
                                     cudaStream_t stream) {
  return CopyWrapped({__func__, true, stream}, Memory(dst), Array(src, wOffset, hOffset), count,
                     kind);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t dst, size_t wOffsetDst, size_t hOffsetDst,
                                   cudaArray_const_t src, size_t wOffsetSrc, size_t hOffsetSrc,
                                   size_t count, cudaMemcpyKind kind) {
  return CopyWrapped({__func__}, Array(dst, wOffsetDst, hOffsetDst),
                     Array(src, wOffsetSrc, hOffsetSrc), count, kind);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* p) { return Copy3D({__func__}, p); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* p, cudaStream_t stream) {
  return Copy3D({__func__, true, stream}, p);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* p) { return Copy3D({__func__}, p); }

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* p, cudaStream_t stream) {
  return Copy3D({__func__, true, stream}, p);
}

}  // extern "C"

}  // namespace gpuwire::client
