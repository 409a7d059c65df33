// cuDNN's backend API.

#include "tests/support/dnn_graph.h"

#include <algorithm>
#include <string>

#include "tests/conformance/dnn_support.h"
#include "tests/conformance/exact_values.h"

namespace gpuwire::conformance {
namespace {

using test::FusedGraph;
using test::GraphPart;
using test::GraphTensor;
using test::Longs;
using test::VariantPack;

using DnnGraph = DnnTest;

TEST_F(DnnGraph, AttributesComeBackInEachWidth) {
  SKIP_ON_CPU_BACKEND();
  const GraphPart tensor = GraphTensor(int64_t{7} << 40, {2, 3, 4, 5}, test::Place::kVirtual);
  Longs dims(6, -1);
  EXPECT_EQ(tensor.GetArray(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 0, nullptr), 4);
  EXPECT_EQ(tensor.GetArray(CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 2, dims.data()), 2);
  EXPECT_EQ(dims, Longs({2, 3, -1, -1, -1, -1}));
  EXPECT_OK(cudnnBackendGetAttribute(tensor, CUDNN_ATTR_TENSOR_STRIDES, CUDNN_TYPE_INT64, 6,
                                     nullptr, dims.data()));
  EXPECT_EQ(dims, Longs({60, 1, 15, 3, -1, -1}));
  EXPECT_EQ(tensor.Get(CUDNN_ATTR_TENSOR_UNIQUE_ID), int64_t{7} << 40);
  char flags[] = "ab";
  tensor.GetArray(CUDNN_ATTR_TENSOR_IS_VIRTUAL, CUDNN_TYPE_BOOLEAN, 1, flags);
  EXPECT_STREQ(flags, "\1b");
  const auto half = CUDNN_DATA_HALF;
  int types[] = {-1, -1};
  GraphPart(CUDNN_BACKEND_TENSOR_DESCRIPTOR)
      .Set(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, half)
      .Set(CUDNN_ATTR_TENSOR_DIMENSIONS, {3})
      .Set(CUDNN_ATTR_TENSOR_STRIDES, {1})
      .Set(CUDNN_ATTR_TENSOR_UNIQUE_ID, {1})
      .Set(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT, {2})
      .Finalize()
      .GetArray(CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1, types);
  EXPECT_EQ(Dims(types, types + 2), Dims({half, -1}));

  const DeviceMemory memory(64);
  EXPECT_EQ(VariantPack({1}, {memory.data()}, memory.data(32))
                .Get<void*>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR),
            memory.data(32).value);
}

TEST_F(DnnGraph, BadAttributesAreRefusedAfterGoodOnes) {
  SKIP_ON_CPU_BACKEND();
  int64_t numbers[2] = {4, 4};
  int64_t count = 0;
  const auto set = [&](cudnnBackendDescriptorType_t kind, cudnnBackendAttributeName_t name,
                       cudnnBackendAttributeType_t type, int64_t elements, const void* array) {
    return cudnnBackendSetAttribute(GraphPart(kind), name, type, elements, array);
  };
  constexpr auto kTensor = CUDNN_BACKEND_TENSOR_DESCRIPTOR;
  constexpr auto kId = CUDNN_ATTR_TENSOR_UNIQUE_ID;
  constexpr auto kLong = CUDNN_TYPE_INT64;
  const auto good = [&] { return set(kTensor, kId, kLong, 1, numbers); };
  EXPECT_AFTER_GOOD(good(), set(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, kId, kLong, 1, numbers),
                    2000);
  EXPECT_AFTER_GOOD(
      good(), set(kTensor, Unknown<cudnnBackendAttributeName_t>(99), kLong, 1, numbers), 2000);
  EXPECT_AFTER_GOOD(good(), set(kTensor, kId, CUDNN_TYPE_DOUBLE, 1, numbers), 2010);
  EXPECT_AFTER_GOOD(good(), set(kTensor, kId, CUDNN_TYPE_VOID_PTR, 1, numbers), 2010);
  EXPECT_AFTER_GOOD(good(), set(kTensor, kId, Unknown<cudnnBackendAttributeType_t>(), 1, numbers),
                    2010);
  for (const int elements : {-1, 0, 2}) {
    EXPECT_AFTER_GOOD(good(), set(kTensor, kId, kLong, elements, numbers), 2000);
  }
  EXPECT_AFTER_GOOD(good(), set(kTensor, kId, kLong, 1, nullptr), 2000);
  EXPECT_AFTER_GOOD(good(), cudnnBackendSetAttribute(nullptr, kId, kLong, 1, numbers), 2002);

  const GraphPart tensor = GraphTensor(1, {1, 2, 3, 4});
  EXPECT_AFTER_GOOD(good(), cudnnBackendSetAttribute(tensor, kId, kLong, 1, numbers), 2000);
  EXPECT_STATUS(cudnnBackendFinalize(tensor), 2000);
  const auto get = [&](void* descriptor, cudnnBackendAttributeType_t type, int64_t room) {
    return cudnnBackendGetAttribute(descriptor, kId, type, room, &count, numbers);
  };
  EXPECT_AFTER_GOOD(get(tensor, kLong, 1), get(tensor, CUDNN_TYPE_FLOAT, 1), 2010);
  EXPECT_AFTER_GOOD(get(tensor, kLong, 1), get(tensor, kLong, -1), 2000);
  EXPECT_AFTER_GOOD(get(tensor, kLong, 1), get(nullptr, kLong, 1), 2000);
  EXPECT_STATUS(cudnnBackendGetAttribute(tensor, kId, kLong, 1, nullptr, nullptr), 2000);
  EXPECT_OK(cudnnBackendInitialize(tensor));
  EXPECT_STATUS(get(tensor, kLong, 1), CUDNN_STATUS_NOT_INITIALIZED);
  EXPECT_STATUS(cudnnBackendFinalize(tensor), 2000);

  void* descriptor = nullptr;
  EXPECT_STATUS(cudnnBackendCreateDescriptor(Unknown<cudnnBackendDescriptorType_t>(), &descriptor),
                CUDNN_STATUS_ALLOC_FAILED);
  EXPECT_STATUS(cudnnBackendInitialize(nullptr), 2000);
  EXPECT_STATUS(cudnnBackendFinalize(nullptr), 2002);
  EXPECT_STATUS(cudnnBackendDestroyDescriptor(nullptr), 2002);
}

// The memory of a FusedGraph, all with the channels innermost.
struct Operands {
  using G = FusedGraph;

  explicit Operands(const GraphPart& plan)
      : workspace(plan.Get(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE) + 256) {}

  std::vector<void*> pointers() { return {x.data(), w.data(), &scale, bias.data(), y.data()}; }
  GraphPart Pack() { return VariantPack(G::kIds, pointers(), workspace.data()); }

  [[nodiscard]] testing::AssertionResult Hold(const Values& biases) const {
    Values expected;
    for (const Dims& out : Indices({G::kN, G::kH, G::kW, G::kK})) {
      double sum = 0;
      for (const Dims& tap : Indices({3, 3, G::kC})) {
        const int row = out[1] + tap[0] - 1;
        const int column = out[2] + tap[1] - 1;
        if (row < 0 || row >= G::kH || column < 0 || column >= G::kW) continue;
        sum += x.initial()[Flat({out[0], row, column, tap[2]}, {G::kN, G::kH, G::kW, G::kC})] *
               w.initial()[Flat({out[3], tap[0], tap[1], tap[2]}, {G::kK, 3, 3, G::kC})];
      }
      expected.push_back(std::max(0.0, (scale * sum) + biases[out[3]]));
    }
    return Near(y.Read(), expected, 1e-5);
  }

  DeviceArray x{false, Sixteenths(Count({G::kN, G::kH, G::kW, G::kC}))};
  DeviceArray w{false, Sixteenths(Count({G::kK, 3, 3, G::kC}))};
  DeviceArray bias{false, Random(G::kK)};
  DeviceArray y{false, Random(Count({G::kN, G::kH, G::kW, G::kK}))};
  float scale = 0.75F;
  DeviceMemory workspace;
};

TEST_F(DnnGraph, AFusedGraphReadsItsScalarAtEachExecution) {
  SKIP_ON_CPU_BACKEND();
  FusedGraph graph(handle());
  const GraphPart plan = graph.Plan();
  Operands operands(plan);
  const GraphPart pack = operands.Pack();
  for (const double scale : Random(3)) {
    operands.scale = static_cast<float>(scale);
    EXPECT_OK(cudnnBackendExecute(handle(), plan, pack));
    EXPECT_TRUE(operands.Hold(operands.bias.initial()));
  }

  // The bias is managed, and it and the pinned scalar are written after a launch.
  float* shared[2] = {};
  EXPECT_OK(cudaMallocManaged(reinterpret_cast<void**>(&shared[0]), FusedGraph::kK * sizeof(float),
                              cudaMemAttachGlobal));
  EXPECT_OK(cudaMallocHost(reinterpret_cast<void**>(&shared[1]), sizeof(float)));
  const GraphPart other =
      VariantPack({'s', 'y', 'b', 'w', 'x'},
                  {shared[1], operands.y.data(), shared[0], operands.w.data(), operands.x.data()},
                  operands.workspace.data());
  for (int round = 0; round < 2; ++round) {
    EXPECT_OK(cudnnBackendExecute(handle(), plan, pack));
    const Values biases = Random(FusedGraph::kK);
    std::ranges::copy(biases, shared[0]);
    *shared[1] = operands.scale = static_cast<float>(Random(1)[0]);
    EXPECT_OK(cudnnBackendExecute(handle(), plan, other));
    EXPECT_TRUE(operands.Hold(biases));
  }
  EXPECT_OK(cudaFree(shared[0]));
  EXPECT_OK(cudaFreeHost(shared[1]));

  const auto good = [&] { return cudnnBackendExecute(handle(), plan, operands.Pack()); };
  const auto with = [&](const Longs& ids, const std::vector<void*>& pointers) {
    return cudnnBackendExecute(handle(), plan,
                               VariantPack(ids, pointers, operands.workspace.data()));
  };
  std::vector<void*> lacking = operands.pointers();
  lacking[0] = nullptr;
  EXPECT_AFTER_GOOD(good(), with(FusedGraph::kIds, lacking), 2002);
  EXPECT_AFTER_GOOD(good(), with({'x', 'w', 's', 'b', 'z'}, operands.pointers()), 2002);
  EXPECT_AFTER_GOOD(good(), cudnnBackendExecute(nullptr, plan, pack), 2000);
  EXPECT_AFTER_GOOD(good(), cudnnBackendExecute(handle(), nullptr, pack), 2000);
  EXPECT_AFTER_GOOD(good(), cudnnBackendExecute(handle(), plan, nullptr), 2000);
  EXPECT_AFTER_GOOD(good(), cudnnBackendExecute(handle(), graph.NewPlan(), pack), 2004);
  EXPECT_AFTER_GOOD(
      good(), cudnnBackendExecute(handle(), plan, GraphPart(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)),
      2002);
}

TEST_F(DnnGraph, APlanCanBeRebuiltFromItsPartsAndFromItsText) {
  SKIP_ON_CPU_BACKEND();
  FusedGraph graph(handle());
  const GraphPart plan = graph.Plan();
  EXPECT_EQ(plan.Get<cudnnHandle_t>(CUDNN_ATTR_EXECUTION_PLAN_HANDLE, CUDNN_TYPE_HANDLE), handle());
  const int64_t index =
      graph.configuration()
          .GetParts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1)
          .at(0)
          .Get(CUDNN_ATTR_ENGINE_GLOBAL_INDEX);
  EXPECT_LT(index, graph.graph().Get(CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT));
  const GraphPart engine(CUDNN_BACKEND_ENGINE_DESCRIPTOR);
  engine.Link(CUDNN_ATTR_ENGINE_OPERATION_GRAPH, {graph.graph()})
      .Set(CUDNN_ATTR_ENGINE_GLOBAL_INDEX, {index})
      .Finalize();
  Values limits;
  for (const GraphPart& knob :
       engine.GetParts(CUDNN_ATTR_ENGINE_KNOB_INFO, CUDNN_BACKEND_KNOB_INFO_DESCRIPTOR, 32)) {
    limits.push_back(static_cast<double>(knob.Get(CUDNN_ATTR_KNOB_INFO_MAXIMUM_VALUE)));
    EXPECT_LE(knob.Get(CUDNN_ATTR_KNOB_INFO_MINIMUM_VALUE), limits.back());
  }
  EXPECT_FALSE(limits.empty());

  std::vector<GraphPart> choices;
  for (const GraphPart& old : graph.configuration().GetParts(
           CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR, 32)) {
    choices.emplace_back(CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR)
        .Set(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE,
             old.Get<int>(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE, CUDNN_TYPE_KNOB_TYPE))
        .Set(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE, {old.Get(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE)})
        .Finalize();
  }
  const GraphPart configuration(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR);
  configuration.Link(CUDNN_ATTR_ENGINECFG_ENGINE, {engine})
      .Link(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, {choices.begin(), choices.end()})
      .Finalize();

  constexpr auto kJson = CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION;
  std::string text(plan.GetArray(kJson, CUDNN_TYPE_CHAR, 0, nullptr), ' ');
  plan.GetArray(kJson, CUDNN_TYPE_CHAR, std::ssize(text), text.data());
  EXPECT_TRUE(text.starts_with('{'));

  for (const GraphPart& rebuilt :
       {graph.NewPlan().Link(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, {configuration}),
        graph.NewPlan().SetArray(kJson, CUDNN_TYPE_CHAR, std::ssize(text), text.data())}) {
    Operands operands(rebuilt.Finalize());
    EXPECT_OK(cudnnBackendExecute(handle(), rebuilt, operands.Pack()));
    EXPECT_TRUE(operands.Hold(operands.bias.initial()));
  }
}

}  // namespace
}  // namespace gpuwire::conformance
