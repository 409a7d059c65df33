// Tensors of two or three spatial dimensions, all seen as three so that one kernel serves both.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_VOLUME_H_
#define GPUWIRE_SERVER_BACKEND_CPU_VOLUME_H_

#include <array>
#include <cstdint>

#include "server/backend/cpu/layout.h"

namespace gpuwire::cpu::dnn {

// A value each for depth, height and width.
using Triple = std::array<int64_t, 3>;

// From `count` values, 2 or 3. With 2, the depth is `missing`.
inline Triple ToTriple(int count, const int* values, int missing) {
  return {count == 3 ? values[0] : missing, values[count - 2], values[count - 1]};
}

inline int64_t Dot(const Triple& a, const Triple& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Calls visit(point) for each point from `begin` up to but not including `end`, width fastest.
template <typename Visit>
void ForEachPoint(const Triple& begin, const Triple& end, const Visit& visit) {
  if (begin[1] >= end[1] || begin[2] >= end[2]) return;
  for (int64_t d = begin[0]; d < end[0]; ++d) {
    for (int64_t h = begin[1]; h < end[1]; ++h) {
      for (int64_t w = begin[2]; w < end[2]; ++w) visit(Triple{d, h, w});
    }
  }
}

// The spatial part of a tensor of rank 4 or 5.
struct Volume {
  explicit Volume(const Layout& tensor)
      : size(ToTriple(tensor.rank - 2, &tensor.dims[2], 1)),
        strides(ToTriple(tensor.rank - 2, &tensor.strides[2], 0)) {}

  Triple size;
  Triple strides;
};

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_VOLUME_H_
