// What the tests of cuDNN share. Host references see a tensor as its values in NCHW order, without
// gaps, however it lies on the device.

#ifndef GPUWIRE_TESTS_CONFORMANCE_DNN_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_DNN_SUPPORT_H_

#include <cstdint>
#include <functional>
#include <ostream>
#include <vector>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {

using Dims = std::vector<int>;

int Count(const Dims& dims);

// Every index within `dims`, in NCHW order, and an index's place in that order.
std::vector<Dims> Indices(const Dims& dims);
int Flat(const Dims& index, const Dims& dims);

// The gradient of the sum of dy * function(x), by central differences.
Values NumericGradient(const std::function<Values(const Values&)>& function, Values x,
                       const Values& dy);

// Owns a descriptor.
template <typename Handle, auto kCreate, auto kDestroy>
class Owned {
 public:
  Owned() { EXPECT_OK(kCreate(&handle_)); }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { EXPECT_OK(kDestroy(handle_)); }

  operator Handle() const { return handle_; }  // NOLINT(google-explicit-constructor)

 private:
  Handle handle_ = nullptr;
};

using TensorDescriptor =
    Owned<cudnnTensorDescriptor_t, cudnnCreateTensorDescriptor, cudnnDestroyTensorDescriptor>;
using FilterDescriptor =
    Owned<cudnnFilterDescriptor_t, cudnnCreateFilterDescriptor, cudnnDestroyFilterDescriptor>;
using ConvolutionDescriptor = Owned<cudnnConvolutionDescriptor_t, cudnnCreateConvolutionDescriptor,
                                    cudnnDestroyConvolutionDescriptor>;
using PoolingDescriptor =
    Owned<cudnnPoolingDescriptor_t, cudnnCreatePoolingDescriptor, cudnnDestroyPoolingDescriptor>;
using ActivationDescriptor = Owned<cudnnActivationDescriptor_t, cudnnCreateActivationDescriptor,
                                   cudnnDestroyActivationDescriptor>;
using TransformDescriptor =
    Owned<cudnnTensorTransformDescriptor_t, cudnnCreateTensorTransformDescriptor,
          cudnnDestroyTensorTransformDescriptor>;
using LrnDescriptor =
    Owned<cudnnLRNDescriptor_t, cudnnCreateLRNDescriptor, cudnnDestroyLRNDescriptor>;

inline constexpr cudnnStatus_t kBadParam = CUDNN_STATUS_BAD_PARAM;
inline constexpr cudnnStatus_t kNotSupported = CUDNN_STATUS_NOT_SUPPORTED;

enum class Order : uint8_t { kNchw, kNhwc, kWithGaps };

struct Storage {
  bool doubles;
  Order order;

  [[nodiscard]] cudnnDataType_t type() const {
    return doubles ? CUDNN_DATA_DOUBLE : CUDNN_DATA_FLOAT;
  }
};

inline constexpr Storage kPlainFloats = {false, Order::kNchw};

void PrintTo(const Storage& storage, std::ostream* out);

// A tensor on the device, with its descriptor. Its values are random unless they are given.
class Tensor {
 public:
  Tensor(Storage storage, Dims dims, Values values = {});

  [[nodiscard]] cudnnTensorDescriptor_t desc() const { return desc_; }
  [[nodiscard]] Address data() const { return array_.data(); }
  [[nodiscard]] const Dims& dims() const { return dims_; }
  [[nodiscard]] const Values& values() const { return values_; }  // At first.
  [[nodiscard]] Values Read() const;

  // Whether it now holds alpha * result + beta * its first values, and its gaps are untouched.
  [[nodiscard]] testing::AssertionResult Holds(const Values& result, double alpha, double beta,
                                               double float_tolerance = 1e-5) const;

 private:
  [[nodiscard]] int Offset(const Dims& index) const;
  // `memory` with `values` put in their places.
  [[nodiscard]] Values Place(const Values& values, Values memory) const;

  Storage storage_;
  Dims dims_;
  Dims strides_;
  Values values_;
  DeviceArray array_;
  TensorDescriptor desc_;
};

// alpha and beta in a tensor's precision, and what an output holds before a call that takes them.
class Factors {
 public:
  // Unless `mixes`, they are 1 and 0, and outputs start as NaN, which must not show.
  Factors(Storage storage, bool mixes);

  [[nodiscard]] const void* alpha() { return alpha_.data(); }
  [[nodiscard]] const void* beta() { return beta_.data(); }
  [[nodiscard]] Tensor Output(const Dims& dims) const;
  [[nodiscard]] testing::AssertionResult Gave(const Tensor& output, const Values& result,
                                              double float_tolerance = 1e-5) const;

 private:
  Storage storage_;
  bool mixes_;
  HostArray alpha_;
  HostArray beta_;
};

class DnnTest : public DeviceTest {
 protected:
  void Open() override { EXPECT_OK(cudnnCreate(&handle_)); }
  void Close() override { EXPECT_OK(cudnnDestroy(handle_)); }

  [[nodiscard]] cudnnHandle_t handle() const { return handle_; }

 private:
  cudnnHandle_t handle_ = nullptr;
};

class StorageTest : public DnnTest, public testing::WithParamInterface<Storage> {};

std::vector<Storage> AllStorages();

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_DNN_SUPPORT_H_
