// cuDNN's layers without weights, each as its two calls and a reference computed on the host.

#ifndef GPUWIRE_TESTS_CONFORMANCE_DNN_LAYERS_H_
#define GPUWIRE_TESTS_CONFORMANCE_DNN_LAYERS_H_

#include <functional>

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {

// The arguments of a layer's forward and backward calls.
struct LayerCall {
  cudnnHandle_t handle;
  const void* alpha;
  const void* beta;
  cudnnTensorDescriptor_t x_desc, y_desc;
  void *x, *y, *dy, *dx;
};

struct Layer {
  std::function<Values(const Values&)> reference;
  std::function<cudnnStatus_t(const LayerCall&)> forward;
  std::function<cudnnStatus_t(const LayerCall&)> backward;
};

struct PoolingShape {
  Dims x, y, window, padding, strides;
};

// Those that take a descriptor set it, and it must outlive the layer.
Layer Activation(cudnnActivationDescriptor_t desc, cudnnActivationMode_t mode);
Layer Softmax(cudnnSoftmaxAlgorithm_t algorithm, cudnnSoftmaxMode_t mode, const Dims& dims);
Layer Pooling(cudnnPoolingDescriptor_t desc, cudnnPoolingMode_t mode, const PoolingShape& shape);
Layer Lrn(cudnnLRNDescriptor_t desc, int width, const Dims& dims);

// The reference of both local normalisations, with the settings that Lrn makes. Without `means`,
// the window lies along the channels; with them, along the spatial dimensions.
Values NormalizeLocally(int width, const Dims& dims, const Values& x, const Values& means = {});

// Where each element of `large` falls in `small`, whose dimensions are the same or 1.
Dims Collapse(const Dims& large, const Dims& small);

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_DNN_LAYERS_H_
