// Sums, products, extremes and norms along dimensions of a tensor.

#include <cmath>
#include <cstring>

#include "server/backend/cpu/dnn.h"

struct cudnnReduceTensorStruct {
  cudnnReduceTensorOp_t operation = CUDNN_REDUCE_TENSOR_ADD;
  cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;
  cudnnNanPropagation_t nan = CUDNN_NOT_PROPAGATE_NAN;
  cudnnReduceTensorIndices_t indices = CUDNN_REDUCE_TENSOR_NO_INDICES;
  cudnnIndicesType_t indices_type = CUDNN_32BIT_INDICES;  // They have 32 bits whatever this says.
};

namespace gpuwire::cpu::dnn {
namespace {

bool FindsExtreme(cudnnReduceTensorOp_t operation) {
  return operation == CUDNN_REDUCE_TENSOR_MIN || operation == CUDNN_REDUCE_TENSOR_MAX ||
         operation == CUDNN_REDUCE_TENSOR_AMAX;
}

// Reduces the values of one result.
class Reducer {
 public:
  explicit Reducer(const cudnnReduceTensorStruct& settings)
      : operation_(settings.operation), keeps_nan_(settings.nan == CUDNN_PROPAGATE_NAN) {
    if (operation_ == CUDNN_REDUCE_TENSOR_MIN) value_ = HUGE_VAL;
    if (operation_ == CUDNN_REDUCE_TENSOR_MAX) value_ = -HUGE_VAL;
    if (operation_ == CUDNN_REDUCE_TENSOR_MUL || operation_ == CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS)
      value_ = 1;
  }

  void Add(double x) {
    switch (operation_) {
      case CUDNN_REDUCE_TENSOR_MUL:
        value_ *= x;
        break;
      case CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS:
        value_ *= x == 0 ? 1 : x;
        break;
      case CUDNN_REDUCE_TENSOR_MIN:
        Offer(x, x < value_);
        break;
      case CUDNN_REDUCE_TENSOR_MAX:
        Offer(x, x > value_);
        break;
      case CUDNN_REDUCE_TENSOR_AMAX:
        Offer(std::abs(x), std::abs(x) > value_);
        break;
      case CUDNN_REDUCE_TENSOR_NORM1:
        value_ += std::abs(x);
        break;
      case CUDNN_REDUCE_TENSOR_NORM2:
        value_ += x * x;
        break;
      default:
        value_ += x;
    }
    ++count_;
  }

  [[nodiscard]] double Result() const {
    if (operation_ == CUDNN_REDUCE_TENSOR_NORM2) return std::sqrt(value_);
    return operation_ == CUDNN_REDUCE_TENSOR_AVG ? value_ / count_ : value_;
  }

  // Of the first extreme value.
  [[nodiscard]] uint32_t index() const { return index_; }

 private:
  void Offer(double x, bool better) {
    if (!better && !(keeps_nan_ && std::isnan(x) && !std::isnan(value_))) return;
    value_ = x;
    index_ = count_;
  }

  cudnnReduceTensorOp_t operation_;
  bool keeps_nan_;
  double value_ = 0;
  uint32_t count_ = 0;
  uint32_t index_ = 0;
};

// `indices` may be null. They lie without gaps in NCHW order, however c does.
void Reduce(const cudnnReduceTensorStruct& settings, Blend<double> blend, const Tensor& a,
            const Tensor& c, char* indices) {
  const Layout part = PartFor(c, a);
  const auto reduce = [&](int64_t c_at, int64_t start) {
    Reducer reducer(settings);
    ForEachElement([&](int64_t at) { reducer.Add(a.Get(start + at)); }, part);
    blend.Store(reducer.Result(), c, c_at);
    if (indices == nullptr) return;
    const uint32_t index = reducer.index();
    std::memcpy(indices, &index, sizeof index);
    indices += sizeof index;
  };
  ForEachElement(reduce, c, a);
}

size_t IndicesSize(const cudnnReduceTensorStruct& settings, const Layout& c) {
  if (settings.indices == CUDNN_REDUCE_TENSOR_NO_INDICES) return 0;
  return SaturatedProduct(Count(c.rank, c.dims), sizeof(uint32_t));
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreateReduceTensorDescriptor(cudnnReduceTensorDescriptor_t* desc) {
  return Create(desc);
}

cudnnStatus_t cudnnDestroyReduceTensorDescriptor(cudnnReduceTensorDescriptor_t desc) {
  return Destroy(desc);
}

cudnnStatus_t cudnnSetReduceTensorDescriptor(cudnnReduceTensorDescriptor_t desc,
                                             cudnnReduceTensorOp_t operation,
                                             cudnnDataType_t compute_type,
                                             cudnnNanPropagation_t nan,
                                             cudnnReduceTensorIndices_t indices,
                                             cudnnIndicesType_t indices_type) {
  return Given({desc}, [&] {
    if (!IsUpTo(operation, CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS)) return BadParam("unknown reduction");
    if (!IsUpTo(compute_type, CUDNN_DATA_HALF))
      return BadParam("the compute type is none of float, double and half");
    if (!IsUpTo(nan, CUDNN_PROPAGATE_NAN)) return BadParam("unknown NaN propagation");
    if (!IsUpTo(indices, CUDNN_REDUCE_TENSOR_FLATTENED_INDICES) ||
        !IsUpTo(indices_type, CUDNN_8BIT_INDICES)) {
      return BadParam("unknown kind or type of indices");
    }
    return Answer<cudnnStatus_t>(desc, {operation, compute_type, nan, indices, indices_type});
  });
}

cudnnStatus_t cudnnGetReduceTensorDescriptor(cudnnReduceTensorDescriptor_t desc,
                                             cudnnReduceTensorOp_t* operation,
                                             cudnnDataType_t* compute_type,
                                             cudnnNanPropagation_t* nan,
                                             cudnnReduceTensorIndices_t* indices,
                                             cudnnIndicesType_t* indices_type) {
  return Given({desc, operation, compute_type, nan, indices, indices_type}, [&] {
    *operation = desc->operation;
    *compute_type = desc->compute_type;
    *nan = desc->nan;
    *indices = desc->indices;
    *indices_type = desc->indices_type;
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnGetReductionIndicesSize(cudnnHandle_t /*handle*/,
                                           cudnnReduceTensorDescriptor_t desc,
                                           cudnnTensorDescriptor_t /*a*/, cudnnTensorDescriptor_t c,
                                           size_t* size) {
  return Given({desc, c}, [&] { return Answer<cudnnStatus_t>(size, IndicesSize(*desc, *c)); });
}

cudnnStatus_t cudnnGetReductionWorkspaceSize(cudnnHandle_t /*handle*/,
                                             cudnnReduceTensorDescriptor_t desc,
                                             cudnnTensorDescriptor_t a, cudnnTensorDescriptor_t c,
                                             size_t* size) {
  return Given({desc, a, c}, [&] { return Answer<cudnnStatus_t>(size, 0); });
}

cudnnStatus_t cudnnReduceTensor(cudnnHandle_t handle, cudnnReduceTensorDescriptor_t desc,
                                void* indices, size_t indices_size, void* /*workspace*/,
                                size_t /*workspace_size*/, const void* alpha,
                                cudnnTensorDescriptor_t a_desc, const void* a_data,
                                const void* beta, cudnnTensorDescriptor_t c_desc, void* c_data) {
  return Given({handle, desc, alpha, a_desc, beta, c_desc}, [&] {
    const cudnnReduceTensorStruct settings = *desc;
    const Tensor a{*a_desc, a_data};
    Tensor c{*c_desc, c_data};
    GPUWIRE_CPU_TRY(Broadcast(a, c));
    GPUWIRE_CPU_TRY(CheckRank(a.rank, 3, CUDNN_DIM_MAX));
    if (a.dims == c.dims) return BadParam("C has A's dimensions, so there is nothing to reduce");
    GPUWIRE_CPU_TRY(CheckComputable({a, c}));
    if (settings.compute_type != c.type)
      return NotSupported("the compute type is not the tensors'");
    const size_t needed = FindsExtreme(settings.operation) ? IndicesSize(settings, c) : 0;
    if (needed > (indices == nullptr ? 0 : indices_size)) {
      return BadParam("the indices have less room than cudnnGetReductionIndicesSize gives");
    }
    char* const places = needed == 0 ? nullptr : static_cast<char*>(indices);
    const Blend<double> blend = ReadBlend(c, alpha, beta);
    return Launch(*handle, {a, c}, [=] { Reduce(settings, blend, a, c, places); });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
