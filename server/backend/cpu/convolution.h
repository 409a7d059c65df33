// The arithmetic of convolution, as matrix products over tiles of unrolled input.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_CONVOLUTION_H_
#define GPUWIRE_SERVER_BACKEND_CPU_CONVOLUTION_H_

#include <cstdint>

#include "server/backend/cpu/dnn.h"

namespace gpuwire::cpu::dnn {

// Which of the three tensors is computed from the other two.
enum class Direction : uint8_t { kForward, kBackwardData, kBackwardFilter };

// In the backward directions, gradients take the places of the tensors they belong to.
struct Convolution {
  cudnnConvolutionStruct settings;
  Tensor x;
  Tensor w;  // With the strides that its format implies.
  Tensor y;
};

// For float and double. The shapes must agree, with 2 or 3 spatial dimensions and fewer than 2^31
// elements each. Scratch memory is a few MiB or twice the filter; throws if that cannot be had.
template <typename T>
void Convolve(Direction direction, const Convolution& convolution, Blend<T> blend);

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_CONVOLUTION_H_
