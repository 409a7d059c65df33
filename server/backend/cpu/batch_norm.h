// The arithmetic of batch normalisation.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_BATCH_NORM_H_
#define GPUWIRE_SERVER_BACKEND_CPU_BATCH_NORM_H_

#include "server/backend/cpu/dnn.h"

namespace gpuwire::cpu::dnn {

// The tensors with an element for each feature share one layout, whose dimensions are x's or 1. One
// that a call does not have has a null address.
struct BatchNorm {
  cudnnBatchNormOps_t ops = CUDNN_BATCHNORM_OPS_BN;  // The activation is ReLU.
  double epsilon = 0;
  Tensor x;
  Tensor scale;
  Tensor bias;
  Tensor saved_mean{};
  Tensor saved_inverse{};   // 1 / sqrt(variance + epsilon)
  void* reserve = nullptr;  // If z is added, a BitMask of the positive results.
};

// The running mean and variance, and the weight that a batch has in them.
struct Running {
  Tensor mean;
  Tensor variance;
  double weight = 0;
};

// Training goes by x's own statistics and updates `running`, and inference goes by `running`.
void Normalize(const BatchNorm& norm, bool trains, const Running& running, const Tensor& z,
               Blend<double> blend, const Tensor& y);

struct NormGradients {
  Blend<double> data_blend;
  Blend<double> parameter_blend;
  Tensor dy, dz, dx, d_scale, d_bias;
};

void Differentiate(const BatchNorm& norm, const NormGradients& gradients);

}  // namespace gpuwire::cpu::dnn

#endif  // GPUWIRE_SERVER_BACKEND_CPU_BATCH_NORM_H_
