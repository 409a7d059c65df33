// Builds descriptors of cuDNN's backend API, for the conformance and the integration tests.

#ifndef GPUWIRE_TESTS_SUPPORT_DNN_GRAPH_H_
#define GPUWIRE_TESTS_SUPPORT_DNN_GRAPH_H_

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "common/cuda_api.h"

namespace gpuwire::test {

using Longs = std::vector<int64_t>;

// Copies share the descriptor. A call that fails fails the test.
class GraphPart {
 public:
  explicit GraphPart(cudnnBackendDescriptorType_t type) {
    void* made = nullptr;
    EXPECT_EQ(cudnnBackendCreateDescriptor(type, &made), CUDNN_STATUS_SUCCESS);
    descriptor_.reset(made, [](void* old) {
      EXPECT_EQ(cudnnBackendDestroyDescriptor(old), CUDNN_STATUS_SUCCESS);
    });
  }

  operator void*() const { return descriptor_.get(); }  // NOLINT(google-explicit-constructor)

  const GraphPart& SetArray(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                            int64_t count, const void* array) const {
    EXPECT_EQ(cudnnBackendSetAttribute(*this, name, type, count, array), CUDNN_STATUS_SUCCESS)
        << "attribute " << name;
    return *this;
  }

  template <typename T>
  const GraphPart& Set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
                       T value) const {
    return SetArray(name, type, 1, &value);
  }

  const GraphPart& Set(cudnnBackendAttributeName_t name, const Longs& values) const {
    return SetArray(name, CUDNN_TYPE_INT64, std::ssize(values), values.data());
  }

  const GraphPart& Link(cudnnBackendAttributeName_t name, const std::vector<void*>& parts) const {
    return SetArray(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::ssize(parts), parts.data());
  }

  const GraphPart& Finalize() const {
    EXPECT_EQ(cudnnBackendFinalize(*this), CUDNN_STATUS_SUCCESS);
    return *this;
  }

  // Gives the number of elements.
  int64_t GetArray(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type, int64_t room,
                   void* array) const {
    int64_t count = 0;
    EXPECT_EQ(cudnnBackendGetAttribute(*this, name, type, room, &count, array),
              CUDNN_STATUS_SUCCESS)
        << "attribute " << name;
    return count;
  }

  template <typename T = int64_t>
  T Get(cudnnBackendAttributeName_t name,
        cudnnBackendAttributeType_t type = CUDNN_TYPE_INT64) const {
    T value = {};
    GetArray(name, type, 1, &value);
    return value;
  }

  // Gives copies of up to `room` descriptors of a type.
  std::vector<GraphPart> GetParts(cudnnBackendAttributeName_t name,
                                  cudnnBackendDescriptorType_t type, int room) const {
    std::vector<GraphPart> parts;
    std::vector<void*> array(room);
    for (void*& element : array) element = parts.emplace_back(type);
    const int64_t count = GetArray(name, CUDNN_TYPE_BACKEND_DESCRIPTOR, room, array.data());
    while (std::ssize(parts) > count) parts.pop_back();
    return parts;
  }

 private:
  std::shared_ptr<void> descriptor_;
};

enum class Place : uint8_t { kDevice, kVirtual, kByValue };

// Floats, with `dims` in the order NCHW and the channels innermost.
inline GraphPart GraphTensor(int64_t id, const Longs& dims, Place place = Place::kDevice) {
  return GraphPart(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .Set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
      .Set(CUDNN_ATTR_TENSOR_DIMENSIONS, dims)
      .Set(CUDNN_ATTR_TENSOR_STRIDES, {dims[1] * dims[2] * dims[3], 1, dims[1] * dims[3], dims[1]})
      .Set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {id})
      .Set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {place == Place::kByValue ? 4 : 16})
      .Set(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, place == Place::kVirtual)
      .Set(CUDNN_ATTR_TENSOR_IS_BY_VALUE, CUDNN_TYPE_BOOLEAN, place == Place::kByValue)
      .Finalize();
}

inline const GraphPart& FillPack(const GraphPart& pack, const Longs& ids,
                                 const std::vector<void*>& pointers, void* workspace) {
  return pack.Set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, ids)
      .SetArray(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, std::ssize(pointers),
                pointers.data())
      .Set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace);
}

inline GraphPart VariantPack(const Longs& ids, const std::vector<void*>& pointers,
                             void* workspace) {
  return FillPack(GraphPart(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR), ids, pointers, workspace)
      .Finalize();
}

// y = relu(scale * convolution(x, w) + bias), with a 3 by 3 filter, padding of 1, and `scale` by
// value.
class FusedGraph {
 public:
  static constexpr int kN = 2, kC = 8, kH = 5, kW = 6, kK = 16;
  inline static const Longs kIds = {'x', 'w', 's', 'b', 'y'};

  explicit FusedGraph(cudnnHandle_t handle) : handle_(handle) {
    const Longs out = {kN, kK, kH, kW};
    void* const sums = Keep(GraphTensor(1, out, Place::kVirtual));
    void* const scaled = Keep(GraphTensor(2, out, Place::kVirtual));
    void* const biased = Keep(GraphTensor(3, out, Place::kVirtual));
    const std::vector<void*> operations = {
        Convolution(sums),
        Pointwise(CUDNN_POINTWISE_MUL, sums, Keep(GraphTensor('s', {1, 1, 1, 1}, Place::kByValue)),
                  scaled),
        Pointwise(CUDNN_POINTWISE_ADD, scaled, Keep(GraphTensor('b', {1, kK, 1, 1})), biased),
        Pointwise(CUDNN_POINTWISE_RELU_FWD, biased, nullptr, Keep(GraphTensor('y', out)))};
    graph_.Link(CUDNN_ATTR_OPERATIONGRAPH_OPS, operations)
        .Set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, handle)
        .Finalize();
  }

  const GraphPart& graph() const { return graph_; }

  // The configurations that the heuristics put first.
  std::vector<GraphPart> Ranked() {
    return Keep(GraphPart(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR)
                    .Link(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, {graph_})
                    .Set(CUDNN_ATTR_ENGINEHEUR_MODE, CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODE_A)
                    .Finalize())
        .GetParts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR, 16);
  }

  GraphPart NewPlan() const {
    return GraphPart(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR)
        .Set(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE, handle_);
  }

  // That of the first configuration that works, which becomes `configuration`.
  GraphPart Plan() {
    for (const GraphPart& candidate : Ranked()) {
      GraphPart plan = NewPlan().Link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, {candidate});
      if (cudnnBackendFinalize(plan) != CUDNN_STATUS_SUCCESS) continue;
      Keep(candidate);
      return plan;
    }
    ADD_FAILURE() << "no engine can run the graph";
    return NewPlan();
  }

  const GraphPart& configuration() const { return parts_.back(); }

 private:
  GraphPart Keep(const GraphPart& part) { return parts_.emplace_back(part); }

  void* Convolution(void* y) {
    const GraphPart convolution(CUDNN_BACKEND_CONVOLUTION_DESCRIPTOR);
    convolution.Set(CUDNN_ATTR_CONVOLUTION_COMP_TYPE, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
        .Set(CUDNN_ATTR_CONVOLUTION_CONV_MODE, CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION)
        .Set(CUDNN_ATTR_CONVOLUTION_SPATIAL_DIMS, {2});
    for (const auto name :
         {CUDNN_ATTR_CONVOLUTION_DILATIONS, CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES,
          CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS, CUDNN_ATTR_CONVOLUTION_POST_PADDINGS}) {
      convolution.Set(name, {1, 1});
    }
    return Keep(GraphPart(CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR)
                    .Link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC,
                          {Keep(convolution.Finalize())})
                    .Link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X,
                          {Keep(GraphTensor('x', {kN, kC, kH, kW}))})
                    .Link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W,
                          {Keep(GraphTensor('w', {kK, kC, 3, 3}))})
                    .Link(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y, {y})
                    .Set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, CUDNN_TYPE_FLOAT, 1.0F)
                    .Set(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA, CUDNN_TYPE_FLOAT, 0.0F)
                    .Finalize());
  }

  void* Pointwise(cudnnPointwiseMode_t mode, void* x, void* b, void* y) {
    const GraphPart operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
    if (b != nullptr) operation.Link(CUDNN_ATTR_OPERATION_POINTWISE_BDESC, {b});
    const GraphPart pointwise =
        GraphPart(CUDNN_BACKEND_POINTWISE_DESCRIPTOR)
            .Set(CUDNN_ATTR_POINTWISE_MODE, CUDNN_TYPE_POINTWISE_MODE, mode)
            .Set(CUDNN_ATTR_POINTWISE_MATH_PREC, CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_FLOAT)
            .Finalize();
    return Keep(operation.Link(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, {Keep(pointwise)})
                    .Link(CUDNN_ATTR_OPERATION_POINTWISE_XDESC, {x})
                    .Link(CUDNN_ATTR_OPERATION_POINTWISE_YDESC, {y})
                    .Finalize());
  }

  cudnnHandle_t handle_;
  std::vector<GraphPart> parts_;
  GraphPart graph_{CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR};
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_DNN_GRAPH_H_
