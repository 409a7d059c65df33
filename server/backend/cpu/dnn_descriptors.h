// cuDNN's descriptors: plain values that belong to whoever created them.
//
// A setter that fails leaves its descriptor as it was, so a descriptor is always either unset
// (rank 0) or valid. Computations copy the ones they are given before they check them.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_DNN_DESCRIPTORS_H_
#define GPUWIRE_SERVER_BACKEND_CPU_DNN_DESCRIPTORS_H_

#include <cstddef>
#include <initializer_list>

#include "common/cuda_api.h"
#include "server/backend/cpu/failure.h"
#include "server/backend/cpu/layout.h"

struct cudnnTensorStruct : gpuwire::cpu::dnn::Layout {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  int lanes = 1;     // The channels in one element.
  int64_t span = 0;  // In scalars, from the first to the last.
  size_t bytes = 0;
};

struct cudnnFilterStruct {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
  int rank = 0;
  gpuwire::cpu::dnn::Dims dims{};
  int lanes = 1;
  size_t bytes = 0;  // Saturated.
};

// `rank` counts spatial dimensions only, here and in pooling.
struct cudnnConvolutionStruct {
  int rank = 0;
  gpuwire::cpu::dnn::Dims padding{};
  gpuwire::cpu::dnn::Dims strides{};
  gpuwire::cpu::dnn::Dims dilation{};
  cudnnConvolutionMode_t mode = CUDNN_CONVOLUTION;
  cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;
  int groups = 1;
  cudnnMathType_t math_type = CUDNN_DEFAULT_MATH;
  cudnnReorderType_t reorder_type = CUDNN_DEFAULT_REORDER;
};

struct cudnnPoolingStruct {
  int rank = 0;
  gpuwire::cpu::dnn::Dims window{};
  gpuwire::cpu::dnn::Dims padding{};
  gpuwire::cpu::dnn::Dims strides{};
  cudnnPoolingMode_t mode = CUDNN_POOLING_MAX;
  cudnnNanPropagation_t nan = CUDNN_NOT_PROPAGATE_NAN;
};

struct cudnnActivationStruct {
  cudnnActivationMode_t mode = CUDNN_ACTIVATION_IDENTITY;  // Which no computation accepts.
  cudnnNanPropagation_t nan = CUDNN_NOT_PROPAGATE_NAN;
  double coefficient = 0;
  double swish_beta = 1;
};

struct cudnnDropoutStruct {
  float probability = 0;
  void* states = nullptr;  // Device memory, which may have been freed since.
  uint64_t seed = 0;
};

namespace gpuwire::cpu::dnn {

inline constexpr int kMaxSpatialRank = CUDNN_DIM_MAX - 2;

[[nodiscard]] inline cudnnStatus_t BadParam(const char* reason) {
  return Invalid<cudnnStatus_t>(reason);
}

[[nodiscard]] inline cudnnStatus_t NotSupported(const char* reason) {
  return Fail(CUDNN_STATUS_NOT_SUPPORTED, reason);
}

// Whether `value` is an enumerator, given the last of a list that counts up from 0.
template <typename Enum>
bool IsUpTo(Enum value, Enum last) {
  return static_cast<unsigned>(value) <= static_cast<unsigned>(last);
}

// Runs the body of an exported function, unless one of `pointers` is null.
template <typename Body>
cudnnStatus_t Given(std::initializer_list<const void*> pointers, const Body& body) {
  return Guarded([&] {
    for (const void* pointer : pointers) {
      if (pointer == nullptr) return BadParam("a required handle, descriptor or pointer is null");
    }
    return body();
  });
}

template <typename T>
cudnnStatus_t Create(T** object) {
  return Given({object}, [&] {
    *object = new T;
    return CUDNN_STATUS_SUCCESS;
  });
}

template <typename T>
cudnnStatus_t Destroy(T* object) {
  delete object;
  return CUDNN_STATUS_SUCCESS;
}

// Stores one member of a descriptor.
template <typename Descriptor, typename T>
cudnnStatus_t GetMember(const Descriptor* descriptor, T Descriptor::* member, T* output) {
  return Given({descriptor}, [&] { return Answer<cudnnStatus_t>(output, descriptor->*member); });
}

// Refuses a count of dimensions below `least` as bad, and above `most` as not supported.
cudnnStatus_t CheckRank(int rank, int least, int most);

// Copies `rank` entries, refusing with `reason` if one is below `least`.
cudnnStatus_t ReadDims(int rank, const int* values, int least, const char* reason, Dims& dims);

// Copies the first entries to the given places, one each.
template <typename... Outputs>
void Spread(const Dims& dims, Outputs*... outputs) {
  const int* next = dims.data();
  ((*outputs = *next++), ...);
}

// Describes filters as a tensor, with the strides that their format implies.
inline cudnnStatus_t AsTensor(const cudnnFilterStruct& filter, cudnnTensorStruct& tensor) {
  return cudnnSetTensorNdDescriptorEx(&tensor, filter.format, filter.type, filter.rank,
                                      filter.dims.data());
}

// The first `count` dimensions of the output for an input `x`. Refuses descriptors that do not go
// together.
cudnnStatus_t ConvolvedDims(const cudnnConvolutionStruct& convolution, const cudnnTensorStruct& x,
                            const cudnnFilterStruct& filter, int count, Dims& dims);

// How many places a window of `extent` can take along one padded dimension.
cudnnStatus_t CountWindows(int size, int padding, int64_t extent, int stride, int& count);

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_DNN_DESCRIPTORS_H_
