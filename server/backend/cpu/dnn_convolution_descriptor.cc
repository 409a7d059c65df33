// cuDNN's convolution descriptor, and the shape of a convolution's output.

#include <algorithm>

#include "server/backend/cpu/dnn_descriptors.h"

namespace gpuwire::cpu::dnn {

cudnnStatus_t ConvolvedDims(const cudnnConvolutionStruct& convolution, const cudnnTensorStruct& x,
                            const cudnnFilterStruct& filter, int count, Dims& dims) {
  if (x.rank != convolution.rank + 2 || filter.rank != x.rank) {
    return BadParam("a descriptor is unset, or they differ in their number of dimensions");
  }
  if (x.dims[1] / x.lanes != int64_t{filter.dims[1] / filter.lanes} * convolution.groups) {
    return BadParam("the input's channels are not the filter's times the group count");
  }
  if (count < 0 || count > x.rank)
    return BadParam("the output has fewer dimensions than asked for");
  dims = {x.dims[0], filter.dims[0]};
  for (int i = 0; i + 2 < count; ++i) {
    const int64_t extent = int64_t{filter.dims[i + 2] - 1} * convolution.dilation[i] + 1;
    GPUWIRE_CPU_TRY(CountWindows(x.dims[i + 2], convolution.padding[i], extent,
                                 convolution.strides[i], dims[i + 2]));
  }
  return CUDNN_STATUS_SUCCESS;
}

extern "C" {

cudnnStatus_t cudnnCreateConvolutionDescriptor(cudnnConvolutionDescriptor_t* desc) {
  return Create(desc);
}

cudnnStatus_t cudnnDestroyConvolutionDescriptor(cudnnConvolutionDescriptor_t desc) {
  return Destroy(desc);
}

cudnnStatus_t cudnnSetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t desc, int rank,
                                              const int* padding, const int* strides,
                                              const int* dilation, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute_type) {
  return Given({desc}, [&] {
    if (!IsUpTo(mode, CUDNN_CROSS_CORRELATION)) return BadParam("unknown convolution mode");
    if (!IsUpTo(compute_type, CUDNN_DATA_HALF) && compute_type != CUDNN_DATA_INT32) {
      return BadParam("the compute type is none of float, double, half and int32");
    }
    GPUWIRE_CPU_TRY(CheckRank(rank, 0, kMaxSpatialRank));
    cudnnConvolutionStruct next = *desc;
    next.rank = rank;
    next.mode = mode;
    next.compute_type = compute_type;
    GPUWIRE_CPU_TRY(ReadDims(rank, padding, 0, "a padding is negative", next.padding));
    GPUWIRE_CPU_TRY(ReadDims(rank, strides, 1, "a stride is not positive", next.strides));
    GPUWIRE_CPU_TRY(ReadDims(rank, dilation, 1, "a dilation is not positive", next.dilation));
    return Answer<cudnnStatus_t>(desc, next);
  });
}

cudnnStatus_t cudnnSetConvolution2dDescriptor(cudnnConvolutionDescriptor_t desc, int pad_h,
                                              int pad_w, int stride_h, int stride_w, int dilation_h,
                                              int dilation_w, cudnnConvolutionMode_t mode,
                                              cudnnDataType_t compute_type) {
  return cudnnSetConvolutionNdDescriptor(desc, 2, Dims{pad_h, pad_w}.data(),
                                         Dims{stride_h, stride_w}.data(),
                                         Dims{dilation_h, dilation_w}.data(), mode, compute_type);
}

cudnnStatus_t cudnnGetConvolutionNdDescriptor(cudnnConvolutionDescriptor_t desc, int requested,
                                              int* rank, int* padding, int* strides, int* dilation,
                                              cudnnConvolutionMode_t* mode,
                                              cudnnDataType_t* compute_type) {
  return Given({desc, rank, padding, strides, dilation, mode, compute_type}, [&] {
    GPUWIRE_CPU_TRY(CheckRank(requested, 0, kMaxSpatialRank));
    *rank = desc->rank;
    std::copy_n(desc->padding.begin(), requested, padding);
    std::copy_n(desc->strides.begin(), requested, strides);
    std::copy_n(desc->dilation.begin(), requested, dilation);
    *mode = desc->mode;
    *compute_type = desc->compute_type;
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetConvolution2dDescriptor(cudnnConvolutionDescriptor_t desc, int* pad_h,
                                              int* pad_w, int* stride_h, int* stride_w,
                                              int* dilation_h, int* dilation_w,
                                              cudnnConvolutionMode_t* mode,
                                              cudnnDataType_t* compute_type) {
  return Given({desc, pad_h, pad_w, stride_h, stride_w, dilation_h, dilation_w, mode, compute_type},
               [&] {
                 Spread(desc->padding, pad_h, pad_w);
                 Spread(desc->strides, stride_h, stride_w);
                 Spread(desc->dilation, dilation_h, dilation_w);
                 *mode = desc->mode;
                 *compute_type = desc->compute_type;
                 return CUDNN_STATUS_SUCCESS;
               });
}

cudnnStatus_t cudnnSetConvolutionGroupCount(cudnnConvolutionDescriptor_t desc, int groups) {
  return Given({desc}, [&] {
    if (groups < 1) return BadParam("the group count is not positive");
    return Answer<cudnnStatus_t>(&desc->groups, groups);
  });
}

cudnnStatus_t cudnnGetConvolutionGroupCount(cudnnConvolutionDescriptor_t desc, int* groups) {
  return GetMember(desc, &cudnnConvolutionStruct::groups, groups);
}

cudnnStatus_t cudnnSetConvolutionMathType(cudnnConvolutionDescriptor_t desc, cudnnMathType_t type) {
  return Given({desc}, [&] {
    if (!IsUpTo(type, CUDNN_FMA_MATH)) return BadParam("unknown math type");
    return Answer<cudnnStatus_t>(&desc->math_type, type);
  });
}

cudnnStatus_t cudnnGetConvolutionMathType(cudnnConvolutionDescriptor_t desc,
                                          cudnnMathType_t* type) {
  return GetMember(desc, &cudnnConvolutionStruct::math_type, type);
}

cudnnStatus_t cudnnSetConvolutionReorderType(cudnnConvolutionDescriptor_t desc,
                                             cudnnReorderType_t type) {
  return Given({desc}, [&] {
    if (!IsUpTo(type, CUDNN_NO_REORDER)) return BadParam("unknown reorder type");
    return Answer<cudnnStatus_t>(&desc->reorder_type, type);
  });
}

cudnnStatus_t cudnnGetConvolutionReorderType(cudnnConvolutionDescriptor_t desc,
                                             cudnnReorderType_t* type) {
  return GetMember(desc, &cudnnConvolutionStruct::reorder_type, type);
}

cudnnStatus_t cudnnGetConvolutionNdForwardOutputDim(cudnnConvolutionDescriptor_t desc,
                                                    cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t filter, int requested,
                                                    int* output) {
  return Given({desc, x, filter, output}, [&] {
    Dims dims{};
    GPUWIRE_CPU_TRY(ConvolvedDims(*desc, *x, *filter, requested, dims));
    std::copy_n(dims.begin(), requested, output);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetConvolution2dForwardOutputDim(cudnnConvolutionDescriptor_t desc,
                                                    cudnnTensorDescriptor_t x,
                                                    cudnnFilterDescriptor_t filter, int* n, int* c,
                                                    int* h, int* w) {
  return Given({n, c, h, w}, [&] {
    Dims dims{};
    const auto status = cudnnGetConvolutionNdForwardOutputDim(desc, x, filter, 4, dims.data());
    Spread(dims, n, c, h, w);
    return status;
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
