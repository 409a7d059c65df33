// cuDNN's pooling descriptor, and the shape of a pooling's output.

#include <algorithm>
#include <climits>

#include "server/backend/cpu/dnn_descriptors.h"

namespace gpuwire::cpu::dnn {

extern "C" {

cudnnStatus_t cudnnCreatePoolingDescriptor(cudnnPoolingDescriptor_t* desc) { return Create(desc); }

cudnnStatus_t cudnnDestroyPoolingDescriptor(cudnnPoolingDescriptor_t desc) { return Destroy(desc); }

cudnnStatus_t cudnnSetPoolingNdDescriptor(cudnnPoolingDescriptor_t desc, cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t nan, int rank, const int* window,
                                          const int* padding, const int* strides) {
  return Given({desc}, [&] {
    GPUWIRE_CPU_TRY(CheckRank(rank, 1, kMaxSpatialRank));
    if (!IsUpTo(mode, CUDNN_POOLING_MAX_DETERMINISTIC)) return BadParam("unknown pooling mode");
    if (!IsUpTo(nan, CUDNN_PROPAGATE_NAN)) return BadParam("unknown NaN propagation");
    cudnnPoolingStruct next{.rank = rank, .mode = mode, .nan = nan};
    GPUWIRE_CPU_TRY(ReadDims(rank, window, 1, "a window size is not positive", next.window));
    GPUWIRE_CPU_TRY(ReadDims(rank, padding, INT_MIN, nullptr, next.padding));
    GPUWIRE_CPU_TRY(ReadDims(rank, strides, 1, "a stride is not positive", next.strides));
    return Answer<cudnnStatus_t>(desc, next);
  });
}

cudnnStatus_t cudnnSetPooling2dDescriptor(cudnnPoolingDescriptor_t desc, cudnnPoolingMode_t mode,
                                          cudnnNanPropagation_t nan, int window_h, int window_w,
                                          int pad_h, int pad_w, int stride_h, int stride_w) {
  return cudnnSetPoolingNdDescriptor(desc, mode, nan, 2, Dims{window_h, window_w}.data(),
                                     Dims{pad_h, pad_w}.data(), Dims{stride_h, stride_w}.data());
}

cudnnStatus_t cudnnGetPoolingNdDescriptor(cudnnPoolingDescriptor_t desc, int requested,
                                          cudnnPoolingMode_t* mode, cudnnNanPropagation_t* nan,
                                          int* rank, int* window, int* padding, int* strides) {
  return Given({desc, mode, nan, rank, window, padding, strides}, [&] {
    GPUWIRE_CPU_TRY(CheckRank(requested, INT_MIN, kMaxSpatialRank));
    *mode = desc->mode;
    *nan = desc->nan;
    *rank = desc->rank;
    std::copy_n(desc->window.begin(), requested, window);
    std::copy_n(desc->padding.begin(), requested, padding);
    std::copy_n(desc->strides.begin(), requested, strides);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetPooling2dDescriptor(cudnnPoolingDescriptor_t desc, cudnnPoolingMode_t* mode,
                                          cudnnNanPropagation_t* nan, int* window_h, int* window_w,
                                          int* pad_h, int* pad_w, int* stride_h, int* stride_w) {
  return Given({desc, mode, nan, window_h, window_w, pad_h, pad_w, stride_h, stride_w}, [&] {
    *mode = desc->mode;
    *nan = desc->nan;
    Spread(desc->window, window_h, window_w);
    Spread(desc->padding, pad_h, pad_w);
    Spread(desc->strides, stride_h, stride_w);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetPoolingNdForwardOutputDim(cudnnPoolingDescriptor_t desc,
                                                cudnnTensorDescriptor_t x, int rank, int* output) {
  return Given({desc, x, output}, [&] {
    if (desc->rank == 0 || x->rank != desc->rank + 2 || rank != x->rank) {
      return BadParam("a descriptor is unset, or the numbers of dimensions differ");
    }
    if (x->lanes > 1 && x->type == CUDNN_DATA_UINT8x4) {
      return BadParam("pooling does not take vectors of CUDNN_DATA_UINT8x4");
    }
    Dims dims = x->dims;
    for (int i = 0; i < desc->rank; ++i) {
      GPUWIRE_CPU_TRY(CountWindows(x->dims[i + 2], desc->padding[i], desc->window[i],
                                   desc->strides[i], dims[i + 2]));
    }
    std::copy_n(dims.begin(), rank, output);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetPooling2dForwardOutputDim(cudnnPoolingDescriptor_t desc,
                                                cudnnTensorDescriptor_t x, int* n, int* c, int* h,
                                                int* w) {
  return Given({n, c, h, w}, [&] {
    Dims dims{};
    const auto status = cudnnGetPoolingNdForwardOutputDim(desc, x, 4, dims.data());
    Spread(dims, n, c, h, w);
    return status;
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
