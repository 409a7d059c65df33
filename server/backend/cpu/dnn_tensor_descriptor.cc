// cuDNN's tensor and filter descriptors.

#include <algorithm>
#include <climits>
#include <cstdlib>

#include "server/backend/cpu/dnn_descriptors.h"

namespace gpuwire::cpu::dnn {
namespace {

struct TypeInfo {
  int bytes;
  int lanes;  // The channels in one element of CUDNN_TENSOR_NCHW_VECT_C.
};

// By cudnnDataType_t. Later types belong to the graph API alone.
constexpr std::array<TypeInfo, CUDNN_DATA_BFLOAT16 + 1> kTypes = {
    {{4, 1}, {8, 1}, {2, 1}, {1, 1}, {4, 1}, {4, 4}, {1, 1}, {4, 4}, {32, 32}, {2, 1}}};

// Finds the size of an element, and how many channels the format packs into one.
cudnnStatus_t DescribeElement(cudnnDataType_t type, cudnnTensorFormat_t format, TypeInfo& info) {
  if (!IsUpTo(type, CUDNN_DATA_BFLOAT16)) return BadParam("descriptors do not take this data type");
  if (!IsUpTo(format, CUDNN_TENSOR_NCHW_VECT_C)) return BadParam("unknown tensor format");
  info = kTypes[type];
  if (format != CUDNN_TENSOR_NCHW_VECT_C) {
    info.lanes = 1;
  } else if (info.lanes == 1) {
    return BadParam("CUDNN_TENSOR_NCHW_VECT_C needs a vector data type");
  }
  return CUDNN_STATUS_SUCCESS;
}

// Fills in all but the strides and the size.
cudnnStatus_t ReadShape(cudnnDataType_t type, int rank, const int* dims,
                        cudnnTensorStruct& tensor) {
  GPUWIRE_CPU_TRY(CheckRank(rank, 2, CUDNN_DIM_MAX));
  tensor.type = type;
  tensor.rank = rank;
  return ReadDims(rank, dims, 1, "a dimension is not positive", tensor.dims);
}

// `stored` has the dimensions in elements.
cudnnStatus_t Measure(const Dims& stored, TypeInfo element, cudnnTensorStruct& tensor) {
  int64_t span = 1;
  for (int i = 0; i < tensor.rank; ++i) {
    span += (stored[i] - 1) * std::abs(int64_t{tensor.strides[i]});
    if (span > INT_MAX) return NotSupported("the tensor spans 2^31 elements or more");
  }
  tensor.lanes = element.lanes;
  tensor.span = span * element.lanes;
  tensor.bytes = span * element.bytes;
  return CUDNN_STATUS_SUCCESS;
}

// Sets the strides of a tensor without gaps.
cudnnStatus_t Pack(const Dims& stored, bool channels_last, cudnnTensorStruct& tensor) {
  Dims innermost_first{};
  for (int i = 0; i < tensor.rank; ++i) innermost_first[i] = tensor.rank - 1 - i;
  if (channels_last) {
    const auto channels = innermost_first.begin() + tensor.rank - 2;
    std::rotate(innermost_first.begin(), channels, channels + 1);
  }
  int64_t stride = 1;
  for (int i = 0; i < tensor.rank; ++i) {
    if (stride > INT_MAX) return BadParam("a stride would be 2^31 or more");
    tensor.strides[innermost_first[i]] = static_cast<int>(stride);
    stride *= stored[innermost_first[i]];
  }
  return CUDNN_STATUS_SUCCESS;
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreateTensorDescriptor(cudnnTensorDescriptor_t* desc) { return Create(desc); }

cudnnStatus_t cudnnDestroyTensorDescriptor(cudnnTensorDescriptor_t desc) { return Destroy(desc); }

cudnnStatus_t cudnnSetTensorNdDescriptor(cudnnTensorDescriptor_t desc, cudnnDataType_t type,
                                         int rank, const int* dims, const int* strides) {
  return Given({desc}, [&] {
    TypeInfo element{};
    cudnnTensorStruct tensor;
    GPUWIRE_CPU_TRY(DescribeElement(type, CUDNN_TENSOR_NCHW, element));
    GPUWIRE_CPU_TRY(ReadShape(type, rank, dims, tensor));
    GPUWIRE_CPU_TRY(ReadDims(rank, strides, INT_MIN, nullptr, tensor.strides));
    for (int i = 0; i < rank; ++i) {
      if (tensor.strides[i] == 0 && tensor.dims[i] > 1) return BadParam("a stride is 0");
    }
    GPUWIRE_CPU_TRY(Measure(tensor.dims, element, tensor));
    return Answer<cudnnStatus_t>(desc, tensor);
  });
}

cudnnStatus_t cudnnSetTensorNdDescriptorEx(cudnnTensorDescriptor_t desc, cudnnTensorFormat_t format,
                                           cudnnDataType_t type, int rank, const int* dims) {
  return Given({desc, dims}, [&] {
    TypeInfo element{};
    cudnnTensorStruct tensor;
    GPUWIRE_CPU_TRY(DescribeElement(type, format, element));
    if (rank > 1 && dims[1] % element.lanes != 0) {
      return BadParam("the channels do not fill whole vectors");
    }
    GPUWIRE_CPU_TRY(ReadShape(type, rank, dims, tensor));
    Dims stored = tensor.dims;
    stored[1] /= element.lanes;
    GPUWIRE_CPU_TRY(Pack(stored, format == CUDNN_TENSOR_NHWC, tensor));
    GPUWIRE_CPU_TRY(Measure(stored, element, tensor));
    return Answer<cudnnStatus_t>(desc, tensor);
  });
}

cudnnStatus_t cudnnSetTensor4dDescriptor(cudnnTensorDescriptor_t desc, cudnnTensorFormat_t format,
                                         cudnnDataType_t type, int n, int c, int h, int w) {
  return cudnnSetTensorNdDescriptorEx(desc, format, type, 4, Dims{n, c, h, w}.data());
}

cudnnStatus_t cudnnSetTensor4dDescriptorEx(cudnnTensorDescriptor_t desc, cudnnDataType_t type,
                                           int n, int c, int h, int w, int n_stride, int c_stride,
                                           int h_stride, int w_stride) {
  return cudnnSetTensorNdDescriptor(desc, type, 4, Dims{n, c, h, w}.data(),
                                    Dims{n_stride, c_stride, h_stride, w_stride}.data());
}

cudnnStatus_t cudnnGetTensorNdDescriptor(cudnnTensorDescriptor_t desc, int requested,
                                         cudnnDataType_t* type, int* rank, int* dims,
                                         int* strides) {
  return Given({desc, type, rank, dims, strides}, [&] {
    *type = desc->type;
    *rank = desc->rank;
    std::copy_n(desc->dims.begin(), std::min(requested, *rank), dims);
    std::copy_n(desc->strides.begin(), std::min(requested, *rank), strides);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetTensor4dDescriptor(cudnnTensorDescriptor_t desc, cudnnDataType_t* type,
                                         int* n, int* c, int* h, int* w, int* n_stride,
                                         int* c_stride, int* h_stride, int* w_stride) {
  return Given({desc, type, n, c, h, w, n_stride, c_stride, h_stride, w_stride}, [&] {
    *type = desc->type;
    Spread(desc->dims, n, c, h, w);
    Spread(desc->strides, n_stride, c_stride, h_stride, w_stride);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetTensorSizeInBytes(cudnnTensorDescriptor_t desc, size_t* size) {
  return GetMember(desc, &cudnnTensorStruct::bytes, size);
}

cudnnStatus_t cudnnCreateFilterDescriptor(cudnnFilterDescriptor_t* desc) { return Create(desc); }

cudnnStatus_t cudnnDestroyFilterDescriptor(cudnnFilterDescriptor_t desc) { return Destroy(desc); }

cudnnStatus_t cudnnSetFilterNdDescriptor(cudnnFilterDescriptor_t desc, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int rank, const int* dims) {
  return Given({desc}, [&] {
    TypeInfo element{};
    cudnnFilterStruct filter{.type = type, .format = format, .rank = rank};
    GPUWIRE_CPU_TRY(DescribeElement(type, format, element));
    if (type == CUDNN_DATA_INT32) return BadParam("filters do not take CUDNN_DATA_INT32");
    GPUWIRE_CPU_TRY(CheckRank(rank, 3, CUDNN_DIM_MAX));
    GPUWIRE_CPU_TRY(ReadDims(rank, dims, 1, "a dimension is not positive", filter.dims));
    filter.dims[1] -= filter.dims[1] % element.lanes;  // cuDNN drops a part of a vector.
    filter.lanes = element.lanes;
    filter.bytes = SaturatedProduct(Count(rank, filter.dims), element.bytes / element.lanes);
    return Answer<cudnnStatus_t>(desc, filter);
  });
}

cudnnStatus_t cudnnSetFilter4dDescriptor(cudnnFilterDescriptor_t desc, cudnnDataType_t type,
                                         cudnnTensorFormat_t format, int k, int c, int h, int w) {
  return cudnnSetFilterNdDescriptor(desc, type, format, 4, Dims{k, c, h, w}.data());
}

cudnnStatus_t cudnnGetFilterNdDescriptor(cudnnFilterDescriptor_t desc, int requested,
                                         cudnnDataType_t* type, cudnnTensorFormat_t* format,
                                         int* rank, int* dims) {
  return Given({desc, type, format, rank, dims}, [&] {
    GPUWIRE_CPU_TRY(CheckRank(requested, 1, CUDNN_DIM_MAX));
    *type = desc->type;
    *format = desc->format;
    *rank = desc->rank;
    std::copy_n(desc->dims.begin(), requested, dims);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetFilter4dDescriptor(cudnnFilterDescriptor_t desc, cudnnDataType_t* type,
                                         cudnnTensorFormat_t* format, int* k, int* c, int* h,
                                         int* w) {
  return Given({desc, type, format, k, c, h, w}, [&] {
    *type = desc->type;
    *format = desc->format;
    Spread(desc->dims, k, c, h, w);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetFilterSizeInBytes(cudnnFilterDescriptor_t desc, size_t* size) {
  return GetMember(desc, &cudnnFilterStruct::bytes, size);
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
