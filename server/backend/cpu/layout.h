// Where a tensor's elements lie, and how to visit them. Plain values.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_LAYOUT_H_
#define GPUWIRE_SERVER_BACKEND_CPU_LAYOUT_H_

#include <algorithm>
#include <array>
#include <cstdint>

#include "common/cuda_api.h"

namespace gpuwire::cpu::dnn {

using Dims = std::array<int, CUDNN_DIM_MAX>;

// Entries past `rank` are 0. Strides count elements.
struct Layout {
  int rank = 0;
  Dims dims{};
  Dims strides{};
};

// a * b, or INT64_MAX if that is less. Neither is negative.
inline int64_t SaturatedProduct(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

// The number of elements, saturated; 0 for rank 0.
inline int64_t Count(int rank, const Dims& dims) {
  int64_t count = std::min(rank, 1);
  for (int i = 0; i < rank; ++i) count = SaturatedProduct(count, dims[i]);
  return count;
}

// The index of the element that comes at `place` when the last dimension runs fastest.
inline Dims IndexAt(const Layout& layout, int place) {
  Dims index{};
  for (int i = layout.rank; i-- > 0; place /= layout.dims[i]) index[i] = place % layout.dims[i];
  return index;
}

inline int64_t OffsetOf(const Layout& layout, const Dims& index) {
  int64_t offset = 0;
  for (int i = 0; i < layout.rank; ++i) offset += int64_t{index[i]} * layout.strides[i];
  return offset;
}

// Whether two layouts of the same dimensions put each element in the same place.
inline bool StepAlike(const Layout& a, const Layout& b) {
  for (int i = 0; i < a.rank; ++i) {
    if (a.dims[i] > 1 && a.strides[i] != b.strides[i]) return false;
  }
  return true;
}

// The part of `large` that goes with one element of `small`, whose dimensions are the same or 1.
inline Layout PartFor(const Layout& small, Layout large) {
  for (int i = 0; i < large.rank; ++i) large.dims[i] /= small.dims[i];
  return large;
}

// Calls visit(offset in `first`, offsets in `others`...) for each index within the dimensions of
// `first`, whose rank is at least 1. Of the others, only the strides count.
template <typename Visit, typename... Others>
void ForEachElement(const Visit& visit, const Layout& first, const Others&... others) {
  const int last = first.rank - 1;
  Dims index{};
  const auto row_start = [&](const Layout& layout) {
    int64_t offset = 0;
    for (int i = 0; i < last; ++i) offset += int64_t{index[i]} * layout.strides[i];
    return offset;
  };
  const auto visit_row = [&](int64_t start, auto... other_starts) {
    for (int64_t i = 0; i < first.dims[last]; ++i) {
      visit(start + i * first.strides[last], (other_starts + i * others.strides[last])...);
    }
  };
  for (int axis = 0; axis >= 0;) {
    visit_row(row_start(first), row_start(others)...);
    for (axis = last - 1; axis >= 0 && ++index[axis] == first.dims[axis]; --axis) index[axis] = 0;
  }
}

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_LAYOUT_H_
