// Filling, scaling and combining tensors, element by element.

#include <cmath>

#include "server/backend/cpu/dnn.h"

struct cudnnOpTensorStruct {
  cudnnOpTensorOp_t operation = CUDNN_OP_TENSOR_ADD;
  cudnnDataType_t compute_type = CUDNN_DATA_FLOAT;
  cudnnNanPropagation_t nan = CUDNN_NOT_PROPAGATE_NAN;
};

namespace gpuwire::cpu::dnn {
namespace {

double Combine(const cudnnOpTensorStruct& settings, double a, double b) {
  const bool gives_nan = settings.nan == CUDNN_PROPAGATE_NAN && std::isunordered(a, b);
  switch (settings.operation) {
    case CUDNN_OP_TENSOR_ADD:
      return a + b;
    case CUDNN_OP_TENSOR_MUL:
      return a * b;
    case CUDNN_OP_TENSOR_MIN:
      return gives_nan ? NAN : std::fmin(a, b);
    case CUDNN_OP_TENSOR_MAX:
      return gives_nan ? NAN : std::fmax(a, b);
    case CUDNN_OP_TENSOR_SQRT:
      return std::sqrt(a);
    default:
      return 1 - a;
  }
}

// y = value + factor * y
cudnnStatus_t Fill(const cudnnContext& context, const Tensor& y, double value, double factor) {
  if (y.rank != 4 && y.rank != 5) return NotSupported("the tensor's rank is neither 4 nor 5");
  return Launch(context, {y}, [=] {
    ForEachElement([&](int64_t at) { Blend<double>{1, factor}.Store(value, y, at); }, y);
  });
}

}  // namespace

extern "C" {

cudnnStatus_t cudnnCreateOpTensorDescriptor(cudnnOpTensorDescriptor_t* desc) {
  return Create(desc);
}

cudnnStatus_t cudnnDestroyOpTensorDescriptor(cudnnOpTensorDescriptor_t desc) {
  return Destroy(desc);
}

cudnnStatus_t cudnnSetOpTensorDescriptor(cudnnOpTensorDescriptor_t desc,
                                         cudnnOpTensorOp_t operation, cudnnDataType_t compute_type,
                                         cudnnNanPropagation_t nan) {
  return Given({desc}, [&] {
    if (!IsUpTo(operation, CUDNN_OP_TENSOR_NOT)) return BadParam("unknown operation");
    if (!IsUpTo(compute_type, CUDNN_DATA_HALF) && compute_type != CUDNN_DATA_BFLOAT16) {
      return BadParam("the compute type is none of float, double, half and bfloat16");
    }
    if (!IsUpTo(nan, CUDNN_PROPAGATE_NAN)) return BadParam("unknown NaN propagation");
    return Answer<cudnnStatus_t>(desc, {operation, compute_type, nan});
  });
}

cudnnStatus_t cudnnGetOpTensorDescriptor(cudnnOpTensorDescriptor_t desc,
                                         cudnnOpTensorOp_t* operation,
                                         cudnnDataType_t* compute_type,
                                         cudnnNanPropagation_t* nan) {
  return Given({desc, operation, compute_type, nan}, [&] {
    *operation = desc->operation;
    *compute_type = desc->compute_type;
    *nan = desc->nan;
    return CUDNN_STATUS_SUCCESS;
  });
}

cudnnStatus_t cudnnOpTensor(cudnnHandle_t handle, cudnnOpTensorDescriptor_t desc,
                            const void* alpha1, cudnnTensorDescriptor_t a_desc, const void* a_data,
                            const void* alpha2, cudnnTensorDescriptor_t b_desc, const void* b_data,
                            const void* beta, cudnnTensorDescriptor_t c_desc, void* c_data) {
  return Given({handle, desc, alpha1, a_desc, alpha2, b_desc, beta, c_desc}, [&] {
    const cudnnOpTensorStruct settings = *desc;
    const Tensor a{*a_desc, a_data};
    Tensor b{*b_desc, b_data};
    const Tensor c{*c_desc, c_data};
    GPUWIRE_CPU_TRY(Broadcast(c, b));
    if (a.rank != c.rank || a.dims != c.dims) return BadParam("A and C differ in dimensions");
    GPUWIRE_CPU_TRY(CheckRank(c.rank, 4, 5));
    if (b_data == c_data && a_data != c_data) return BadParam("B can be C only if A is too");
    GPUWIRE_CPU_TRY(CheckComputable({a, b, c}));
    if (settings.compute_type != c.type)
      return NotSupported("the compute type is not the tensors'");
    const double a_factor = ReadScalar(c, alpha1);
    const double b_factor = ReadScalar(c, alpha2);
    const Blend<double> blend{1, ReadScalar(c, beta)};
    return Launch(*handle, {a, b, c}, [=] {
      const auto combine = [&](int64_t at, int64_t a_at, int64_t b_at) {
        blend.Store(Combine(settings, a_factor * a.Get(a_at), b_factor * b.Get(b_at)), c, at);
      };
      ForEachElement(combine, c, a, b);
    });
  });
}

cudnnStatus_t cudnnSetTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t desc, void* data,
                             const void* value) {
  return Given({handle, desc, value},
               [&] { return Fill(*handle, {*desc, data}, ReadScalar(*desc, value), 0); });
}

cudnnStatus_t cudnnScaleTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t desc, void* data,
                               const void* alpha) {
  return Given({handle, desc, alpha}, [&] {
    GPUWIRE_CPU_TRY(CheckRank(desc->rank, 3, 5));
    return Fill(*handle, {*desc, data}, 0, ReadScalar(*desc, alpha));
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu::dnn
