// The 2D and 3D copies, and those with an array. Each becomes the operation of runtime_copy.proto
// for its direction. Pitches, positions and kinds are judged here, in the order that CUDA does.

#include <algorithm>
#include <cstring>

#include "client-cpp/invoke.h"
#include "client-cpp/irregular/copy_side.h"
#include "client-cpp/reserved_pages.h"
#include "client_helpers.h"
#include "common/cuda_api.h"

namespace gpuwire::client {
namespace {

using wire::ToSlot;

// The function that the program called, and its stream.
struct Origin {
  const char* name;
  bool asynchronous = false;
  cudaStream_t stream = nullptr;
};

Side Memory(const void* pointer, size_t pitch = 0) { return {false, ToSlot(pointer), pitch}; }

Side Array(cudaArray_const_t array, size_t x, size_t y) {
  return {.is_array = true, .array = array, .corner = {x, y, 0}};
}

class RegionCopy {
 public:
  RegionCopy(Origin origin, Side to, Side from, cudaExtent box, cudaMemcpyKind kind)
      : origin_(origin), to_(to), from_(from), box_(box), kind_(ToSlot(kind)) {}

  cudaError_t Run2D(bool wraps) {
    wraps_ = wraps;
    if (IsEmpty()) return cudaSuccess;
    if (to_.Overlaps(box_) || from_.Overlaps(box_)) return RefusePitch();
    if (kind_ > cudaMemcpyDefault || (to_.is_array && Says(kToHost)) ||
        (from_.is_array && Says(kFromHost)))
      return RefuseKind();
    if ((to_.is_array && to_.array == nullptr) || (from_.is_array && from_.array == nullptr)) {
      // cudaMemcpy2DArrayToArray has another status for its destination.
      const bool odd = !wraps && from_.array != nullptr;
      return Refuse(odd ? cudaErrorInvalidValue : cudaErrorInvalidResourceHandle,
                    "an array is null");
    }
    return Send();
  }

  cudaError_t Run3D(bool peer) {
    peer_ = peer;
    if (IsEmpty()) return peer ? OnDevice() : cudaSuccess;
    if (kind_ > cudaMemcpyDefault) return RefuseKind();
    if (to_.is_array == (to_.address != 0) || from_.is_array == (from_.address != 0)) {
      return Refuse(cudaErrorInvalidValue, "each side needs an array or a pointer, and not both");
    }
    if ((to_.is_array && kind_ == cudaMemcpyDeviceToHost) ||
        (from_.is_array && kind_ == cudaMemcpyHostToDevice)) {
      return Refuse(cudaErrorInvalidValue, "kind puts an array on the host");
    }
    const cudaError_t status = CountInBytes();
    return status != cudaSuccess ? status : Send();
  }

 private:
  static constexpr cudaMemcpyKind kToHost = cudaMemcpyDeviceToHost;
  static constexpr cudaMemcpyKind kFromHost = cudaMemcpyHostToDevice;

  bool IsEmpty() const { return box_.width == 0 || box_.height == 0 || box_.depth == 0; }
  bool Says(cudaMemcpyKind host) const { return kind_ == host || kind_ == cudaMemcpyHostToHost; }

  cudaError_t Refuse(cudaError_t status, const char* detail) const {
    return static_cast<cudaError_t>(RefuseRuntimeCall(origin_.name, status, detail));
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
    return static_cast<cudaError_t>(InvokeAs(origin_.name, helper, arguments...).status);
  }

  // With an array, CUDA counts the width and both sides' x in its elements. It compares a pitch
  // with that count.
  cudaError_t CountInBytes() {
    int bytes = 0;
    size_t side = 1;
    for (Side* one : {&to_, &from_}) {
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
    box_.width = ((box_.width - 1) / side) + 1;
    box_.height = ((box_.height - 1) / side) + 1;
    if (to_.Overlaps(box_) || from_.Overlaps(box_)) return RefusePitch();
    for (size_t* count : {&box_.width, &to_.corner.x, &from_.corner.x}) {
      *count = std::min(*count, kAddressSpace) * std::max(bytes, 1);
    }
    return cudaSuccess;
  }

  // As in cudaMemcpy, a side that the kind puts on the device must be there.
  cudaError_t Send() {
    if (!to_.Fit(box_) || !from_.Fit(box_)) {
      return Refuse(cudaErrorInvalidValue, "the copy reaches past a side's pitch or ysize");
    }
    const auto on_device = [&](const Side& side, cudaMemcpyKind kind) {
      return side.is_array || kind_ == kind || kind_ == cudaMemcpyDeviceToDevice ||
             IsDeviceAddress(side.address);
    };
    const bool to_device = on_device(to_, cudaMemcpyHostToDevice);
    const bool from_device = on_device(from_, cudaMemcpyDeviceToHost);
    if (to_device == from_device) return to_device ? OnDevice() : OnHost();
    const Side& t = to_;
    const Side& f = from_;
    if (to_device) {
      return Finish(helper::kCopyToRegion, t.address, t.pitch, t.rows, t.array, t.corner.x,
                    t.corner.y, t.corner.z, f.First(), f.pitch, f.rows);
    }
    return Finish(helper::kCopyFromRegion, t.First(), t.pitch, t.rows, f.address, f.pitch, f.rows,
                  f.array, f.corner.x, f.corner.y, f.corner.z);
  }

  // Only CopyBetweenRegions takes the last three.
  template <typename... Sides>
  cudaError_t Finish(size_t helper, Sides... sides) const {
    return Call(helper, sides..., box_.width, box_.height, box_.depth, wraps_, origin_.asynchronous,
                origin_.stream, peer_, to_.device, from_.device);
  }

  cudaError_t OnDevice() const {
    const Side& t = to_;
    const Side& f = from_;
    return Finish(helper::kCopyBetweenRegions, t.address, t.pitch, t.rows, t.array, t.corner.x,
                  t.corner.y, t.corner.z, f.address, f.pitch, f.rows, f.array, f.corner.x,
                  f.corner.y, f.corner.z);
  }

  cudaError_t OnHost() const {
    char* to = to_.First();
    const char* from = from_.First();
    if (to == nullptr || from == nullptr)
      return Refuse(cudaErrorInvalidValue, "dst or src is null");
    const int status = PrepareHostCopy(origin_.name, to, to_.Extent(box_), from, from_.Extent(box_),
                                       origin_.stream);
    for (size_t z = 0; status == cudaSuccess && z < box_.depth; ++z) {
      for (size_t y = 0; y < box_.height; ++y)
        std::memmove(to + to_.Offset(0, y, z), from + from_.Offset(0, y, z), box_.width);
    }
    return static_cast<cudaError_t>(status);
  }

  const Origin origin_;
  Side to_;
  Side from_;
  cudaExtent box_;
  const uint64_t kind_;
  bool wraps_ = false;
  bool peer_ = false;
};

cudaError_t Copy2D(Origin origin, Side to, Side from, size_t width, size_t height,
                   cudaMemcpyKind kind) {
  return RegionCopy(origin, to, from, {width, height, 1}, kind).Run2D(/*wraps=*/false);
}

cudaError_t CopyWrapped(Origin origin, Side to, Side from, size_t count, cudaMemcpyKind kind) {
  return RegionCopy(origin, to, from, {count, 1, 1}, kind).Run2D(/*wraps=*/true);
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
    return RegionCopy(origin, to, from, p->extent, p->kind).Run3D(/*peer=*/false);
  } else {
    to.device = p->dstDevice;
    from.device = p->srcDevice;
    return RegionCopy(origin, to, from, p->extent, cudaMemcpyDeviceToDevice).Run3D(/*peer=*/true);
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
