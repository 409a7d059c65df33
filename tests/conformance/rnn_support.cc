#include "tests/conformance/rnn_support.h"

#include <algorithm>
#include <utility>

namespace gpuwire::conformance {

const int* UploadInts(const Dims& values, std::deque<DeviceMemory>& owner) {
  int* const device = owner.emplace_back(values.size() * sizeof(int)).data();
  EXPECT_OK(cudaMemcpy(device, values.data(), values.size() * sizeof(int), cudaMemcpyHostToDevice));
  return device;
}

Rnn::Rnn(cudnnHandle_t handle, RnnModel model, Options options)
    : model_(std::move(model)), options_(options) {
  passes.api = options.api;
  passes.handle = handle;
  DescribeNetwork();
  DescribeData();
  MakeWeights();
  MakeSpaces();
  RnnPasses& p = passes;
  const int states = model_.layers * model_.directions * model_.batch();
  const auto make = [&](int rows, int width, void*& value, void*& result) {
    value = NewArray(Random(Count({rows, width})));
    result = NewArray(Values(Count({rows, width})));
  };
  make(model_.rows(), model_.input, p.x, p.dx);
  make(model_.rows(), model_.directions * model_.output, p.dy, p.y);
  make(states, model_.output, p.hx, p.hy);
  make(states, model_.output, p.dhy, p.dhx);
  make(states, model_.hidden, p.cx, p.cy);
  make(states, model_.hidden, p.dcy, p.dcx);
}

cudnnTensorDescriptor_t Rnn::NewTensor(int first, int second, int third) {
  const int dims[] = {first, second, third};
  const int strides[] = {second * third, third, 1};
  EXPECT_OK(cudnnSetTensorNdDescriptor(tensors_.emplace_back(), type(), 3, dims, strides));
  return tensors_.back();
}

void* Rnn::NewArray(Values values) {
  return arrays_.emplace_back(options_.doubles, std::move(values)).data().value;
}

const DeviceArray& Rnn::array(const void* address) const {
  return *std::ranges::find(arrays_, address,
                            [](const DeviceArray& one) -> const void* { return one.data().value; });
}

void Rnn::DescribeNetwork() {
  const RnnModel& m = model_;
  const cudnnDirectionMode_t direction =
      m.directions == 2 ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL;
  const unsigned padded = m.layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED ? 0 : 1;
  passes.rnn = rnn_;
  if (!legacy()) {
    EXPECT_OK(cudnnSetRNNDescriptor_v8(rnn_, options_.algorithm, m.cell, CUDNN_RNN_DOUBLE_BIAS,
                                       direction, CUDNN_LINEAR_INPUT, type(), type(),
                                       CUDNN_FMA_MATH, m.input, m.hidden, m.output, m.layers,
                                       options_.dropout, padded));
    if (options_.algorithm != CUDNN_RNN_ALGO_PERSIST_DYNAMIC) return;
    EXPECT_OK(cudnnBuildRNNDynamic(passes.handle, rnn_, m.batch()));
    return;
  }
  EXPECT_OK(cudnnSetRNNDescriptor_v6(passes.handle, rnn_, m.hidden, m.layers, options_.dropout,
                                     CUDNN_LINEAR_INPUT, direction, m.cell, options_.algorithm,
                                     type()));
  EXPECT_OK(cudnnSetRNNMatrixMathType(rnn_, CUDNN_FMA_MATH));
  EXPECT_OK(cudnnSetRNNProjectionLayers(passes.handle, rnn_, m.output, 0));
  EXPECT_OK(cudnnSetRNNPaddingMode(rnn_, padded));
}

void Rnn::DescribeData() {
  const RnnModel& m = model_;
  RnnPasses& p = passes;
  p.steps = m.steps();
  for (int step = 0; step < p.steps; ++step) {
    // With padding, the legacy sizes come from the full batch.
    const int batch = m.BatchAt(m.layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED ? step : 0);
    p.xs.push_back(NewTensor(batch, m.input, 1));
    p.ys.push_back(NewTensor(batch, m.directions * m.output, 1));
  }
  double zero = 0;
  p.x_desc = x_desc_;
  p.y_desc = y_desc_;
  EXPECT_OK(cudnnSetRNNDataDescriptor(x_desc_, type(), m.layout, p.steps, m.batch(), m.input,
                                      m.lengths.data(), &zero));
  EXPECT_OK(cudnnSetRNNDataDescriptor(y_desc_, type(), m.layout, p.steps, m.batch(),
                                      m.directions * m.output, m.lengths.data(), &zero));
  p.h_desc = NewTensor(m.layers * m.directions, m.batch(), m.output);
  p.c_desc = NewTensor(m.layers * m.directions, m.batch(), m.hidden);
  p.lengths = UploadInts(m.lengths, spaces_);
}

void Rnn::MakeWeights() {
  RnnPasses& p = passes;
  EXPECT_OK(legacy() ? cudnnGetRNNParamsSize(p.handle, rnn_, p.xs[0], &p.w_bytes, type())
                     : cudnnGetRNNWeightSpaceSize(p.handle, rnn_, &p.w_bytes));
  const int dims[] = {static_cast<int>(p.w_bytes / (options_.doubles ? 8 : 4)), 1, 1};
  p.w_desc = w_desc_;
  EXPECT_OK(cudnnSetFilterNdDescriptor(w_desc_, type(), CUDNN_TENSOR_NCHW, 3, dims));
  Values weights = Random(dims[0]);
  for (double& weight : weights) weight /= 2;
  p.w = NewArray(weights);
  p.dw = NewArray(Random(dims[0]));
  const int ids = model_.output < model_.hidden ? 9 : 2 * model_.gates();
  for (const Dims& index : Indices({model_.layers * model_.directions, ids}))
    Locate(index[0], index[1]);
}

void Rnn::Locate(int layer, int id) {
  const RnnPasses& p = passes;
  void* matrix = nullptr;
  void* bias = nullptr;
  Dims dims[2] = {Dims(3), Dims(3)};
  Dims strides(3);
  cudnnDataType_t found = CUDNN_DATA_INT8;
  int rank = 0;
  if (legacy()) {
    const FilterDescriptor parts[2];
    cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;
    EXPECT_OK(cudnnGetRNNLinLayerMatrixParams(p.handle, rnn_, layer, p.xs[0], w_desc_, p.w, id,
                                              parts[0], &matrix));
    EXPECT_OK(cudnnGetRNNLinLayerBiasParams(p.handle, rnn_, layer, p.xs[0], w_desc_, p.w, id,
                                            parts[1], &bias));
    for (const int i : {1, 0})
      EXPECT_OK(cudnnGetFilterNdDescriptor(parts[i], 3, &found, &format, &rank, dims[i].data()));
  } else {
    const TensorDescriptor parts[2];
    EXPECT_OK(cudnnGetRNNWeightParams(p.handle, rnn_, layer, p.w_bytes, p.w, id, parts[0], &matrix,
                                      parts[1], &bias));
    for (const int i : {1, 0})
      EXPECT_OK(
          cudnnGetTensorNdDescriptor(parts[i], 3, &found, &rank, dims[i].data(), strides.data()));
  }
  const RnnModel& m = model_;
  const int below = layer < m.directions ? m.input : m.directions * m.output;
  const Dims expected =
      id == 8 ? Dims{1, m.output, m.hidden} : Dims{1, m.hidden, id < m.gates() ? below : m.output};
  EXPECT_TRUE(found == type() && dims[0] == expected) << layer << " " << id;
  EXPECT_TRUE(id == 8 ? bias == nullptr : (dims[1] == Dims{1, m.hidden, 1})) << layer << " " << id;
  const auto index = [&](void* part) {
    return part == nullptr
               ? 0
               : (static_cast<char*>(part) - static_cast<char*>(p.w)) / (options_.doubles ? 8 : 4);
  };
  model_.places[{layer, id}] = {index(matrix), index(bias)};
}

void Rnn::MakeSpaces() {
  RnnPasses& p = passes;
  if (legacy()) {
    EXPECT_OK(cudnnGetRNNWorkspaceSize(p.handle, rnn_, p.steps, p.xs.data(), &p.work_bytes));
    EXPECT_OK(
        cudnnGetRNNTrainingReserveSize(p.handle, rnn_, p.steps, p.xs.data(), &p.reserve_bytes));
  } else {
    size_t inference = 0;
    EXPECT_OK(cudnnGetRNNTempSpaceSizes(p.handle, rnn_, CUDNN_FWD_MODE_INFERENCE, x_desc_,
                                        &inference, nullptr));
    EXPECT_OK(cudnnGetRNNTempSpaceSizes(p.handle, rnn_, CUDNN_FWD_MODE_TRAINING, x_desc_,
                                        &p.work_bytes, &p.reserve_bytes));
    p.work_bytes = std::max(p.work_bytes, inference);
  }
  p.work = spaces_.emplace_back(p.work_bytes).data().value;
  p.reserve = spaces_.emplace_back(p.reserve_bytes).data().value;
}

Values Rnn::ReadOutputs() const {
  Values all;
  for (const void* output : {passes.y, passes.hy, passes.cy}) {
    if (output == passes.cy && model_.cell != CUDNN_LSTM) continue;
    for (const double value : array(output).Read()) all.push_back(value);
  }
  return all;
}

void Rnn::ExpectCorrect() const {
  const RnnPasses& p = passes;
  const double tolerance = options_.doubles ? 1e-7 : 1e-4;
  const std::vector<Values> inputs = {array(p.x).initial(), array(p.hx).initial(),
                                      array(p.cx).initial(), array(p.w).initial()};
  const Values outputs = model_.Run(inputs[0], inputs[1], inputs[2], inputs[3]);
  for (const bool training : {false, true}) {
    EXPECT_OK(cudaMemset(p.hy, 0, sizeof(double)));
    EXPECT_OK(p.Forward(training));
    EXPECT_TRUE(Near(ReadOutputs(), outputs, tolerance)) << "training: " << training;
  }
  EXPECT_OK(p.BackwardData());
  EXPECT_OK(p.BackwardWeights());
  Values seeds;
  for (const void* seed : {p.dy, p.dhy, p.dcy}) {
    seeds.insert(seeds.end(), array(seed).initial().begin(), array(seed).initial().end());
  }
  seeds.resize(outputs.size());
  for (size_t i = 0; const void* result : {p.dx, p.dhx, p.dcx, p.dw}) {
    std::vector<Values> moved = inputs;
    const auto run = [&](const Values& input) {
      moved[i] = input;
      return model_.Run(moved[0], moved[1], moved[2], moved[3]);
    };
    // Only dw starts as other than zero, and the pass adds to it.
    Values expected = NumericGradient(run, inputs[i], seeds);
    for (size_t j = 0; j < expected.size(); ++j) expected[j] += array(result).initial()[j];
    EXPECT_TRUE(Near(array(result).Read(), expected, tolerance)) << "gradient " << i;
    ++i;
  }
}

}  // namespace gpuwire::conformance
