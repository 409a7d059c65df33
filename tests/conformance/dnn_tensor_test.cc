// Operations on whole tensors: element by element, and reductions.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "tests/conformance/dnn_layers.h"

namespace gpuwire::conformance {
namespace {

using DnnTensors = StorageTest;
using DnnTensorArguments = DnnTest;
using OpDescriptor =
    Owned<cudnnOpTensorDescriptor_t, cudnnCreateOpTensorDescriptor, cudnnDestroyOpTensorDescriptor>;
using ReduceDescriptor = Owned<cudnnReduceTensorDescriptor_t, cudnnCreateReduceTensorDescriptor,
                               cudnnDestroyReduceTensorDescriptor>;

TEST_P(DnnTensors, AreSetAndScaled) {
  for (const Dims& dims : {Dims{2, 3, 4, 5}, Dims{2, 3, 2, 1, 4}}) {
    const Tensor y(GetParam(), dims);
    HostArray value(GetParam().doubles, Random(1));
    EXPECT_OK(cudnnScaleTensor(handle(), y.desc(), y.data(), value.data()));
    EXPECT_TRUE(y.Holds(y.values(), value.Read()[0], 0));
    EXPECT_OK(cudnnSetTensor(handle(), y.desc(), y.data(), value.data()));
    EXPECT_TRUE(y.Holds(Values(Count(dims), 1), value.Read()[0], 0));
  }
}

TEST_F(DnnTensorArguments, AValueToSetIsAFloatForNarrowerTypes) {
  SKIP_ON_CPU_BACKEND();
  const TensorDescriptor desc;
  const DeviceMemory y(8);
  const float value = 3;
  for (const auto& [type, expected] : {std::pair{CUDNN_DATA_HALF, 0x4200'4200U},
                                       {CUDNN_DATA_BFLOAT16, 0x4040'4040U},
                                       {CUDNN_DATA_INT8, 0x0303'0303U}}) {
    uint32_t result = 0;
    EXPECT_OK(cudnnSetTensor4dDescriptor(desc, CUDNN_TENSOR_NCHW, type, 1, 1, 1, 4));
    EXPECT_OK(cudnnSetTensor(handle(), desc, y.data(), &value));
    EXPECT_OK(cudaMemcpy(&result, y.data(), sizeof result, cudaMemcpyDeviceToHost));
    EXPECT_EQ(result, expected);
  }
}

struct OpCall {
  cudnnHandle_t handle;
  cudnnOpTensorDescriptor_t desc;
  const void *alpha1, *alpha2, *beta;
  cudnnTensorDescriptor_t a_desc, b_desc, c_desc;
  void *a, *b, *c;

  [[nodiscard]] cudnnStatus_t Run() const {
    return cudnnOpTensor(handle, desc, alpha1, a_desc, a, alpha2, b_desc, b, beta, c_desc, c);
  }
};

TEST_P(DnnTensors, AreCombined) {
  const OpDescriptor desc;
  HostArray alpha1(GetParam().doubles, {0.75});
  HostArray alpha2(GetParam().doubles, {-1.5});
  for (const auto& [large, small] : {std::pair<Dims, Dims>{{2, 3, 4, 5}, {2, 3, 4, 5}},
                                     {{2, 3, 4, 5}, {1, 3, 1, 5}},
                                     {{2, 3, 2, 4, 3}, {2, 1, 1, 4, 1}}}) {
    for (int op = CUDNN_OP_TENSOR_ADD; op <= CUDNN_OP_TENSOR_NOT; ++op) {
      Values values = Random(Count(large));
      for (double& value : values) value = op == CUDNN_OP_TENSOR_SQRT ? std::abs(value) : value;
      const Tensor a(GetParam(), large, values);
      const Tensor b(GetParam(), small);
      Values expected;
      for (const int place : Collapse(large, small)) {
        const double x = 0.75 * values[expected.size()];
        const double y = -1.5 * b.values()[place];
        expected.push_back(
            Values{x + y, x * y, std::min(x, y), std::max(x, y), std::sqrt(x), 1 - x}[op]);
      }
      const bool mixes = large != small;
      Factors factors(GetParam(), mixes);
      const Tensor c = factors.Output(large);
      EXPECT_OK(cudnnSetOpTensorDescriptor(desc, static_cast<cudnnOpTensorOp_t>(op),
                                           GetParam().type(), CUDNN_NOT_PROPAGATE_NAN));
      const OpCall call{handle(), desc,     alpha1.data(), alpha2.data(), factors.beta(), a.desc(),
                        b.desc(), c.desc(), a.data(),      b.data(),      c.data()};
      EXPECT_OK(call.Run());
      EXPECT_TRUE(c.Holds(expected, 1, mixes ? 0.5 : 0)) << "operation " << op;
    }
  }
}

TEST_F(DnnTensorArguments, OfOperationsAreChecked) {
  const Dims dims = {1, 1, 1, 3};
  const Tensor a(kPlainFloats, dims, {1, NAN, 5});
  const Tensor b(kPlainFloats, dims, {2, 3, NAN});
  const Tensor c(kPlainFloats, dims);
  const Tensor shorter(kPlainFloats, {1, 1, 1, 2});
  const Tensor doubles({true, Order::kNchw}, dims);
  const OpDescriptor desc;
  Factors factors(kPlainFloats, false);
  const OpCall call{handle(), desc,     factors.alpha(), factors.alpha(), factors.beta(), a.desc(),
                    b.desc(), c.desc(), a.data(),        b.data(),        c.data()};
  const auto set = [&](int op, cudnnDataType_t type, cudnnNanPropagation_t nan) {
    return cudnnSetOpTensorDescriptor(desc, static_cast<cudnnOpTensorOp_t>(op), type, nan);
  };
  EXPECT_AFTER_GOOD(set(0, CUDNN_DATA_FLOAT, CUDNN_PROPAGATE_NAN),
                    set(6, CUDNN_DATA_FLOAT, CUDNN_PROPAGATE_NAN), kBadParam);
  for (const auto nan : {CUDNN_NOT_PROPAGATE_NAN, CUDNN_PROPAGATE_NAN}) {
    EXPECT_OK(set(CUDNN_OP_TENSOR_MAX, CUDNN_DATA_FLOAT, nan));
    EXPECT_OK(call.Run());
    EXPECT_TRUE(
        factors.Gave(c, nan == CUDNN_PROPAGATE_NAN ? Values{2, NAN, NAN} : Values{2, 3, 5}));
  }
  EXPECT_CHANGE_GIVES(call, handle = nullptr, kBadParam);
  EXPECT_CHANGE_GIVES(call, b = nullptr, kBadParam);
  EXPECT_CHANGE_GIVES(call, b = c.data(), kBadParam);
  EXPECT_CHANGE_GIVES(call, a_desc = shorter.desc(), kBadParam);
  EXPECT_CHANGE_GIVES(call, b_desc = shorter.desc(), kBadParam);
  EXPECT_CHANGE_GIVES(call, b_desc = doubles.desc(), kBadParam);
  EXPECT_OK(set(CUDNN_OP_TENSOR_MIN, CUDNN_DATA_DOUBLE, CUDNN_PROPAGATE_NAN));
  EXPECT_STATUS(call.Run(), kNotSupported);

  auto op = CUDNN_OP_TENSOR_ADD;
  auto type = CUDNN_DATA_FLOAT;
  auto nan = CUDNN_NOT_PROPAGATE_NAN;
  EXPECT_AFTER_GOOD(cudnnGetOpTensorDescriptor(desc, &op, &type, &nan),
                    cudnnGetOpTensorDescriptor(nullptr, &op, &type, &nan), kBadParam);
  EXPECT_EQ((Dims{op, type, nan}),
            (Dims{CUDNN_OP_TENSOR_MIN, CUDNN_DATA_DOUBLE, CUDNN_PROPAGATE_NAN}));

  const Tensor flat(kPlainFloats, {1, 1, 3});
  for (const auto function : {cudnnSetTensor, cudnnScaleTensor}) {
    const auto run = [&](cudnnTensorDescriptor_t y_desc, void* y) {
      return function(handle(), y_desc, y, factors.beta());
    };
    EXPECT_AFTER_GOOD(run(a.desc(), a.data()), run(a.desc(), nullptr), kBadParam);
    EXPECT_AFTER_GOOD(run(a.desc(), a.data()), run(flat.desc(), a.data()), kNotSupported);
  }
}

// The result of each reduction, in the order of their enum.
Values ReduceAll(const Values& values) {
  double sum = 0, product = 1, nonzero = 1, largest = 0, magnitudes = 0, squares = 0;
  for (const double value : values) {
    sum += value;
    product *= value;
    nonzero *= value == 0 ? 1 : value;
    largest = std::max(largest, std::abs(value));
    magnitudes += std::abs(value);
    squares += value * value;
  }
  return {sum,
          product,
          std::ranges::min(values),
          std::ranges::max(values),
          largest,
          sum / static_cast<double>(values.size()),
          magnitudes,
          std::sqrt(squares),
          nonzero};
}

struct ReduceCall {
  cudnnHandle_t handle;
  cudnnReduceTensorDescriptor_t desc;
  const void *alpha, *beta;
  cudnnTensorDescriptor_t a_desc, c_desc;
  void *a, *c;
  void *indices = nullptr, *workspace = nullptr;
  size_t indices_size = 0, workspace_size = 0;

  void Measure() {
    EXPECT_OK(cudnnGetReductionIndicesSize(handle, desc, a_desc, c_desc, &indices_size));
    EXPECT_OK(cudnnGetReductionWorkspaceSize(handle, desc, a_desc, c_desc, &workspace_size));
  }

  [[nodiscard]] cudnnStatus_t Run() const {
    return cudnnReduceTensor(handle, desc, indices, indices_size, workspace, workspace_size, alpha,
                             a_desc, a, beta, c_desc, c);
  }
};

void CheckReduction(cudnnHandle_t handle, Storage storage, int op, const Dims& large,
                    const Dims& small) {
  const bool finds = op >= CUDNN_REDUCE_TENSOR_MIN && op <= CUDNN_REDUCE_TENSOR_AMAX;
  const ReduceDescriptor desc;
  EXPECT_OK(cudnnSetReduceTensorDescriptor(
      desc, static_cast<cudnnReduceTensorOp_t>(op), storage.type(), CUDNN_NOT_PROPAGATE_NAN,
      finds ? CUDNN_REDUCE_TENSOR_FLATTENED_INDICES : CUDNN_REDUCE_TENSOR_NO_INDICES,
      CUDNN_32BIT_INDICES));
  Values values = Random(Count(large));
  for (double& value : values) value *= 2;  // So that products do not vanish.
  values[1] = 0;
  std::vector<Values> parts(Count(small));
  for (size_t i = 0; const int place : Collapse(large, small)) parts[place].push_back(values[i++]);
  Values expected;
  Dims places;
  for (const Values& part : parts) {
    expected.push_back(ReduceAll(part)[op]);
    const auto is_it = [&](double value) { return std::abs(value) == std::abs(expected.back()); };
    places.push_back(static_cast<int>(std::ranges::find_if(part, is_it) - part.begin()));
  }

  Factors factors(storage, large.size() == 4);
  const Tensor a(storage, large, values);
  const Tensor c = factors.Output(small);
  ReduceCall call{handle,   desc,     factors.alpha(), factors.beta(),
                  a.desc(), c.desc(), a.data(),        c.data()};
  call.Measure();
  ASSERT_EQ(call.indices_size, finds ? places.size() * sizeof(int) : 0);
  const DeviceMemory indices(call.indices_size);
  const DeviceMemory workspace(call.workspace_size);
  call.indices = indices.data();
  call.workspace = workspace.data();
  EXPECT_OK(call.Run());
  EXPECT_TRUE(factors.Gave(c, expected));
  if (!finds) return;
  Dims found(places.size());
  EXPECT_OK(cudaMemcpy(found.data(), call.indices, call.indices_size, cudaMemcpyDeviceToHost));
  EXPECT_EQ(found, places);
}

TEST_P(DnnTensors, AreReduced) {
  for (int op = CUDNN_REDUCE_TENSOR_ADD; op <= CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS; ++op) {
    SCOPED_TRACE(op);
    CheckReduction(handle(), GetParam(), op, {2, 3, 4, 5}, {1, 3, 4, 1});
    CheckReduction(handle(), GetParam(), op, {3, 2, 4}, {1, 1, 1});
    CheckReduction(handle(), GetParam(), op, {2, 3, 2, 3, 2, 2}, {2, 1, 2, 1, 2, 2});
  }
}

TEST_F(DnnTensorArguments, OfReductionsAreChecked) {
  const Tensor a(kPlainFloats, {1, 2, 1, 2}, {1, NAN, 4, 3});
  const Tensor c(kPlainFloats, {1, 2, 1, 1});
  const Tensor wider(kPlainFloats, {1, 3, 1, 1});
  const Tensor doubles({true, Order::kNchw}, c.dims());
  const DeviceMemory indices(8);
  const DeviceMemory workspace(4096);
  const ReduceDescriptor desc;
  Factors factors(kPlainFloats, false);
  const ReduceCall call{handle(), desc,     factors.alpha(), factors.beta(),   a.desc(), c.desc(),
                        a.data(), c.data(), indices.data(),  workspace.data(), 8,        4096};
  const auto set = [&](cudnnDataType_t type, cudnnNanPropagation_t nan) {
    return cudnnSetReduceTensorDescriptor(desc, CUDNN_REDUCE_TENSOR_MIN, type, nan,
                                          CUDNN_REDUCE_TENSOR_FLATTENED_INDICES,
                                          CUDNN_32BIT_INDICES);
  };
  EXPECT_AFTER_GOOD(set(CUDNN_DATA_FLOAT, CUDNN_PROPAGATE_NAN),
                    set(CUDNN_DATA_INT8, CUDNN_PROPAGATE_NAN), kBadParam);
  for (const auto nan : {CUDNN_NOT_PROPAGATE_NAN, CUDNN_PROPAGATE_NAN}) {
    EXPECT_OK(set(CUDNN_DATA_FLOAT, nan));
    EXPECT_OK(call.Run());
    EXPECT_TRUE(factors.Gave(c, {nan == CUDNN_PROPAGATE_NAN ? NAN : 1, 3}));
  }
  EXPECT_CHANGE_GIVES(call, handle = nullptr, kBadParam);
  EXPECT_CHANGE_GIVES(call, a = nullptr, kBadParam);
  EXPECT_CHANGE_GIVES(call, indices_size = 4, kBadParam);
  EXPECT_CHANGE_GIVES(call, a_desc = c.desc(), kBadParam);
  EXPECT_CHANGE_GIVES(call, a_desc = doubles.desc(), kBadParam);
  EXPECT_CHANGE_GIVES(call, a_desc = wider.desc(), kBadParam);
  EXPECT_OK(set(CUDNN_DATA_DOUBLE, CUDNN_PROPAGATE_NAN));
  EXPECT_STATUS(call.Run(), kNotSupported);

  auto op = CUDNN_REDUCE_TENSOR_ADD;
  auto type = CUDNN_DATA_FLOAT;
  auto nan = CUDNN_NOT_PROPAGATE_NAN;
  auto kind = CUDNN_REDUCE_TENSOR_NO_INDICES;
  auto width = CUDNN_8BIT_INDICES;
  EXPECT_AFTER_GOOD(cudnnGetReduceTensorDescriptor(desc, &op, &type, &nan, &kind, &width),
                    cudnnGetReduceTensorDescriptor(nullptr, &op, &type, &nan, &kind, &width),
                    kBadParam);
  EXPECT_EQ((Dims{op, type, nan, kind, width}),
            (Dims{CUDNN_REDUCE_TENSOR_MIN, CUDNN_DATA_DOUBLE, CUDNN_PROPAGATE_NAN,
                  CUDNN_REDUCE_TENSOR_FLATTENED_INDICES, CUDNN_32BIT_INDICES}));
}

INSTANTIATE_TEST_SUITE_P(Storages, DnnTensors, testing::ValuesIn(AllStorages()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace gpuwire::conformance
