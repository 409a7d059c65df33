// Batch normalisation's calls in each of their three forms, behind one set of arguments.

#ifndef GPUWIRE_TESTS_CONFORMANCE_DNN_NORM_H_
#define GPUWIRE_TESTS_CONFORMANCE_DNN_NORM_H_

#include <cstdint>

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {

enum class NormForm : uint8_t { kPlain, kEx, kGeneral };

struct NormCall {
  NormForm form;
  cudnnHandle_t handle;
  cudnnBatchNormMode_t mode;
  cudnnBatchNormOps_t ops;
  cudnnActivationDescriptor_t activation;
  const void *alpha, *beta;  // For y and dx.
  const void *parameter_alpha, *parameter_beta;
  cudnnTensorDescriptor_t x_desc, y_desc;        // z and the gradients have y's.
  cudnnTensorDescriptor_t features, statistics;  // The general form has the second for the means.
  void *x, *z, *y, *dy, *dz, *dx;
  void *scale, *bias, *d_scale, *d_bias;
  void *mean, *variance, *saved_mean, *saved_inverse;
  double weight = 0.25;
  double epsilon = 0.125;
  int groups = 1;
  void *workspace = nullptr, *reserve = nullptr;
  size_t workspace_size = 0, reserve_size = 0;

  // Writes `features` and `statistics`.
  [[nodiscard]] cudnnStatus_t Derive() const;
  // Finds the two sizes, and gives the statuses of the three queries.
  Dims Measure();
  [[nodiscard]] cudnnStatus_t Infer() const;
  [[nodiscard]] cudnnStatus_t Train() const;
  [[nodiscard]] cudnnStatus_t Backward() const;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_DNN_NORM_H_
