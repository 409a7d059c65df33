// Copies between layouts and types, with padding and folding.

#include <algorithm>
#include <climits>
#include <optional>

#include "server/backend/cpu/dnn.h"

// Folding pads first, and then moves each block of neighbours into channels: the place in the block
// varies slowest, and padded channels come last. Unfolding does the reverse, and pads afterwards.
// Negative padding crops.
struct cudnnTensorTransformStruct {
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
  bool unfolds = false;
  gpuwire::cpu::dnn::Dims before{};
  gpuwire::cpu::dnn::Dims after{};
  gpuwire::cpu::dnn::Dims folds{};  // Of the spatial dimensions.

  [[nodiscard]] int64_t Fold(int dimension) const {
    return dimension < 2 ? 1 : std::max(static_cast<uint32_t>(folds[dimension - 2]), 1U);
  }
};

namespace gpuwire::cpu::dnn {
namespace {

using Transform = cudnnTensorTransformStruct;

// How many neighbours go into the channels of one position.
int64_t BlockSize(const Transform& transform, int rank) {
  int64_t size = 1;
  for (int i = 2; i < rank; ++i) size = SaturatedProduct(size, transform.Fold(i));
  return size;
}

// The result's dimensions. Zeros fill up a part of a block.
cudnnStatus_t Measure(const Transform& transform, const Layout& source, Dims& dims) {
  const int64_t block = BlockSize(transform, source.rank);
  if (block > INT_MAX) return NotSupported("the product of the folds is 2^31 or more");

  for (int i = 0; i < source.rank; ++i) {
    const auto regroup = [&](int64_t size) {
      const int64_t factor = i == 1 ? block : transform.Fold(i);
      if ((i == 1) != transform.unfolds) return SaturatedProduct(size, factor);

      return (size + factor - 1) / factor;
    };
    int64_t size = transform.unfolds ? regroup(source.dims[i]) : source.dims[i];
    const int64_t padding = int64_t{transform.before[i]} + transform.after[i];
    if (size + std::min<int64_t>({padding, transform.before[i], transform.after[i]}) < 1) {
      return BadParam("the padding crops a whole dimension");
    }
    size = transform.unfolds ? size + padding : regroup(size + padding);
    if (size > INT_MAX) return NotSupported("a dimension of the result is 2^31 or more");
    dims[i] = static_cast<int>(size);
  }
  return CUDNN_STATUS_SUCCESS;
}

// Where an element of the result lies in the source. Nothing for the padding.
std::optional<int64_t> Locate(const Transform& transform, const Layout& source,
                              const Layout& result, const Dims& index) {
  std::array<int64_t, CUDNN_DIM_MAX> from{};
  std::ranges::copy(index, from.begin());
  const int64_t block = BlockSize(transform, source.rank);
  const int64_t channels = (transform.unfolds && block > 1 ? result : source).dims[1];
  if (!transform.unfolds && block > 1) {
    int64_t in_block = from[1] / channels;
    if (in_block >= block) return {};
    from[1] %= channels;
    for (int i = source.rank - 1; i >= 2; in_block /= transform.Fold(i--)) {
      from[i] = from[i] * transform.Fold(i) + in_block % transform.Fold(i);
    }
  }
  for (int i = 0; i < source.rank; ++i) {
    const int64_t unfolded = i == 1 ? channels : source.dims[i] * transform.Fold(i);
    from[i] -= transform.before[i];
    if (from[i] < 0 || from[i] >= (transform.unfolds ? unfolded : source.dims[i])) return {};
  }
  if (transform.unfolds) {
    int64_t in_block = 0;
    for (int i = 2; i < source.rank; ++i) {
      in_block = in_block * transform.Fold(i) + from[i] % transform.Fold(i);
      from[i] /= transform.Fold(i);
    }
    from[1] += in_block * channels;
  }
  int64_t offset = 0;
  for (int i = 0; i < source.rank; ++i) offset += from[i] * source.strides[i];
  return offset;
}

// cuDNN then takes alpha and beta in the source's precision, and otherwise in the higher of the
// two.
bool SharePackedLayout(const Tensor& x, const Tensor& y) {
  return x.dims == y.dims && StepAlike(x, y) && x.span == Count(x.rank, x.dims);
}

cudnnStatus_t Copy(const cudnnContext& context, const Transform& transform, const void* alpha,
                   const Tensor& x, const void* beta, const Tensor& y) {
  if (x.rank == 0 || x.rank != y.rank)
    return BadParam("a descriptor is unset, or the tensors differ in rank");
  Dims dims{};
  GPUWIRE_CPU_TRY(Measure(transform, x, dims));
  if (dims != y.dims)
    return BadParam("the result's dimensions are not those of the transformed source");
  GPUWIRE_CPU_TRY(CheckOperands({x}));
  const Blend<double> blend =
      ReadBlend(y.type == CUDNN_DATA_DOUBLE && !SharePackedLayout(x, y) ? y : x, alpha, beta);
  const int64_t block = BlockSize(transform, x.rank);
  const int64_t spare_channels =
      transform.unfolds ? x.dims[1] - block * y.dims[1] : transform.after[1];
  if (block > 1 && (transform.before[1] != 0 || spare_channels < 0)) {
    return NotSupported("with folds, channels can only be added at the end and removed from there");
  }
  if (!transform.unfolds && blend.beta != 0 && Count(y.rank, y.dims) > Count(x.rank, x.dims)) {
    return NotSupported("a transform that pads needs a beta of 0");
  }
  if (x.dims == y.dims && transform.before == Dims{} && block == 1) {
    return Launch(context, {y}, [=] {
      ForEachElement([&](int64_t to, int64_t from) { blend.Store(x.Get(from), y, to); }, y, x);
    });
  }
  return Launch(context, {y}, [=] {
    int place = 0;
    const auto copy = [&](int64_t to) {
      const std::optional<int64_t> from = Locate(transform, x, y, IndexAt(y, place++));
      blend.Store(from ? x.Get(*from) : 0, y, to);
    };
    ForEachElement(copy, y);
  });
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreateTensorTransformDescriptor(cudnnTensorTransformDescriptor_t* desc) {
  return Create(desc);
}

cudnnStatus_t cudnnDestroyTensorTransformDescriptor(cudnnTensorTransformDescriptor_t desc) {
  return Destroy(desc);
}

// As in cuDNN, what the arrays leave out stays as it was.
cudnnStatus_t cudnnSetTensorTransformDescriptor(cudnnTensorTransformDescriptor_t desc,
                                                uint32_t rank, cudnnTensorFormat_t format,
                                                const int32_t* before, const int32_t* after,
                                                const uint32_t* folds,
                                                cudnnFoldingDirection_t direction) {
  return Given({desc}, [&] {
    GPUWIRE_CPU_TRY(
        CheckRank(static_cast<int>(std::min<uint32_t>(rank, INT_MAX)), 2, CUDNN_DIM_MAX));
    if (!IsUpTo(format, CUDNN_TENSOR_NCHW_VECT_C)) return NotSupported("unknown tensor format");
    desc->format = format;
    desc->unfolds = direction != CUDNN_TRANSFORM_FOLD;
    if (before != nullptr) std::copy_n(before, rank, desc->before.begin());
    if (after != nullptr) std::copy_n(after, rank, desc->after.begin());
    if (folds != nullptr) std::copy_n(folds, rank - 2, desc->folds.begin());
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetTensorTransformDescriptor(cudnnTensorTransformDescriptor_t desc,
                                                uint32_t requested, cudnnTensorFormat_t* format,
                                                int32_t* before, int32_t* after, uint32_t* folds,
                                                cudnnFoldingDirection_t* direction) {
  return Given({desc, format, before, after, folds, direction}, [&] {
    if (requested < 3 || requested > CUDNN_DIM_MAX)
      return BadParam("the requested dimensions are not 3 to 8");
    *format = desc->format;
    *direction = desc->unfolds ? CUDNN_TRANSFORM_UNFOLD : CUDNN_TRANSFORM_FOLD;
    std::copy_n(desc->before.begin(), requested, before);
    std::copy_n(desc->after.begin(), requested, after);
    std::copy_n(desc->folds.begin(), requested - 2, folds);
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnInitTransformDest(cudnnTensorTransformDescriptor_t desc,
                                     cudnnTensorDescriptor_t source, cudnnTensorDescriptor_t result,
                                     size_t* size) {
  return Given({desc, source, result}, [&] {
    Dims dims{};
    GPUWIRE_CPU_TRY(Measure(*desc, *source, dims));
    if (source->rank == 0 || source->rank > 5)
      return NotSupported("the source is unset, or has more than 5 dimensions");
    if (desc->format == CUDNN_TENSOR_NCHW_VECT_C)
      return NotSupported("the result cannot be vectorised");
    const cudnnTensorFormat_t format = source->rank < 4 ? CUDNN_TENSOR_NCHW : desc->format;
    GPUWIRE_CPU_TRY(
        cudnnSetTensorNdDescriptorEx(result, format, source->type, source->rank, dims.data()));
    if (size != nullptr) *size = result->bytes;
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnTransformTensorEx(cudnnHandle_t handle, cudnnTensorTransformDescriptor_t desc,
                                     const void* alpha, cudnnTensorDescriptor_t x_desc,
                                     const void* x, const void* beta,
                                     cudnnTensorDescriptor_t y_desc, void* y) {
  return Given({handle, desc, alpha, x_desc, beta, y_desc},
               [&] { return Copy(*handle, *desc, alpha, {*x_desc, x}, beta, {*y_desc, y}); });
}

cudnnStatus_t cudnnTransformTensor(cudnnHandle_t handle, const void* alpha,
                                   cudnnTensorDescriptor_t x_desc, const void* x, const void* beta,
                                   cudnnTensorDescriptor_t y_desc, void* y) {
  Transform none;
  return cudnnTransformTensorEx(handle, &none, alpha, x_desc, x, beta, y_desc, y);
}

cudnnStatus_t cudnnTransformFilter(cudnnHandle_t handle, cudnnTensorTransformDescriptor_t desc,
                                   const void* alpha, cudnnFilterDescriptor_t x_desc, const void* x,
                                   const void* beta, cudnnFilterDescriptor_t y_desc, void* y) {
  return Given({x_desc, y_desc}, [&] {
    cudnnTensorStruct source;
    cudnnTensorStruct result;
    GPUWIRE_CPU_TRY(AsTensor(*x_desc, source));
    GPUWIRE_CPU_TRY(AsTensor(*y_desc, result));
    return cudnnTransformTensorEx(handle, desc, alpha, &source, x, beta, &result, y);
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
