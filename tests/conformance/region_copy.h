// The arguments of any 2D, 3D, array or peer copy.

#ifndef GPUWIRE_TESTS_CONFORMANCE_REGION_COPY_H_
#define GPUWIRE_TESTS_CONFORMANCE_REGION_COPY_H_

#include "tests/conformance/volume.h"

namespace gpuwire::conformance {

// Without an array, kWrapped is cudaMemcpyPeer.
enum class Form : uint8_t { k2D, kWrapped, k3D, k3DPeer };

struct End {
  void* pointer;
  size_t pitch;
  size_t rows;
  cudaArray_t array;
  cudaPos corner;  // In bytes.
  bool is_array;
};

inline End In(const Volume& volume, cudaPos corner = {}) {
  const cudaPitchedPtr memory = volume.pitched();
  return {memory.ptr,     memory.pitch, memory.ysize,
          volume.array(), corner,       volume.place() == Place::kArray};
}

// Calls whichever function has that form and those ends.
struct RegionCopy {
  [[nodiscard]] cudaError_t Run() const {
    if (form == Form::k3D || form == Form::k3DPeer) return Run3D();
    const auto at = [](const End& end) -> void* {
      return end.pointer == nullptr
                 ? nullptr
                 : static_cast<char*>(end.pointer) +
                       (((end.corner.z * end.rows) + end.corner.y) * end.pitch) + end.corner.x;
    };
    return form == Form::k2D ? Run2D(at(to), at(from)) : RunWrapped(at(to), at(from));
  }

  [[nodiscard]] cudaError_t Run2D(void* dst, const void* src) const {
    const auto [width, height, depth] = box;
    const cudaPos& t = to.corner;
    const cudaPos& f = from.corner;
    if (to.is_array && from.is_array) {
      return cudaMemcpy2DArrayToArray(to.array, t.x, t.y, from.array, f.x, f.y, width, height,
                                      kind);
    }
    if (to.is_array) {
      return stream ? cudaMemcpy2DToArrayAsync(to.array, t.x, t.y, src, from.pitch, width, height,
                                               kind, stream)
                    : cudaMemcpy2DToArray(to.array, t.x, t.y, src, from.pitch, width, height, kind);
    }
    if (from.is_array) {
      return stream
                 ? cudaMemcpy2DFromArrayAsync(dst, to.pitch, from.array, f.x, f.y, width, height,
                                              kind, stream)
                 : cudaMemcpy2DFromArray(dst, to.pitch, from.array, f.x, f.y, width, height, kind);
    }
    return stream ? cudaMemcpy2DAsync(dst, to.pitch, src, from.pitch, width, height, kind, stream)
                  : cudaMemcpy2D(dst, to.pitch, src, from.pitch, width, height, kind);
  }

  [[nodiscard]] cudaError_t RunWrapped(void* dst, const void* src) const {
    const cudaPos& t = to.corner;
    const cudaPos& f = from.corner;
    if (to.is_array && from.is_array) {
      return cudaMemcpyArrayToArray(to.array, t.x, t.y, from.array, f.x, f.y, box.width, kind);
    }
    if (to.is_array) {
      return stream ? cudaMemcpyToArrayAsync(to.array, t.x, t.y, src, box.width, kind, stream)
                    : cudaMemcpyToArray(to.array, t.x, t.y, src, box.width, kind);
    }
    if (from.is_array) {
      return stream ? cudaMemcpyFromArrayAsync(dst, from.array, f.x, f.y, box.width, kind, stream)
                    : cudaMemcpyFromArray(dst, from.array, f.x, f.y, box.width, kind);
    }
    return stream ? cudaMemcpyPeerAsync(dst, to_device, src, 0, box.width, stream)
                  : cudaMemcpyPeer(dst, to_device, src, 0, box.width);
  }

  // With an array, a pointer's position is in elements too.
  [[nodiscard]] cudaError_t Run3D() const {
    const size_t unit = to.is_array || from.is_array ? element : 1;
    const auto corner = [&](const End& end) {
      return cudaPos{end.corner.x / unit, end.corner.y, end.corner.z};
    };
    const auto memory = [](const End& end) {
      return cudaPitchedPtr{end.pointer, end.pitch, end.pitch, end.rows};
    };
    const cudaExtent extent = {box.width / unit, box.height, box.depth};
    if (form == Form::k3DPeer) {
      const cudaMemcpy3DPeerParms p = {from.array, corner(from), memory(from), 0,     to.array,
                                       corner(to), memory(to),   to_device,    extent};
      return stream ? cudaMemcpy3DPeerAsync(&p, stream) : cudaMemcpy3DPeer(&p);
    }
    const cudaMemcpy3DParms p = {from.array, corner(from), memory(from), to.array,
                                 corner(to), memory(to),   extent,       kind};
    return stream ? cudaMemcpy3DAsync(&p, stream) : cudaMemcpy3D(&p);
  }

  Form form;
  cudaStream_t stream;  // Null for a synchronous one.
  End to;
  End from;
  cudaExtent box;
  cudaMemcpyKind kind;
  size_t element = 4;
  int to_device = 0;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_REGION_COPY_H_
