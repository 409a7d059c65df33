// What gpuwire adds to cuDNN's backend API and fused operations: calls that do not wait, and
// refusals of what would harm the worker. NVIDIA's library answers descriptor calls without a GPU,
// so on the CPU backend it is laid over that one.

#include "tests/support/dnn_graph.h"

#include <bit>
#include <random>
#include <string>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class DnnGraphTest : public ClientTest {
 protected:
  // cuDNN goes on to load cuBLAS, whose folder a confined worker of the CPU backend may not read.
  DnnGraphTest()
      : ClientTest(OnGpu() ? std::vector<std::string>()
                           : std::vector<std::string>{"--backend_overlay=libcudnn.so.9",
                                                      "--confinement=off"}) {}

  static cudnnStatus_t Link(void* descriptor, cudnnBackendAttributeName_t name, void* element) {
    return cudnnBackendSetAttribute(descriptor, name, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1, &element);
  }

  char* memory_ = Allocate(1 << 20);
};

TEST_F(DnnGraphTest, SteadyPacksDoNotWaitAndABadOneIsStillRefused) {
  const GraphPart reused(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  float scalars[50];
  const auto step = [&](size_t i) {
    const std::vector<void*> pointers = {memory_ + (256 * i), &scalars[i]};
    VariantPack({1, 2}, pointers, memory_);
    EXPECT_OK(cudnnBackendInitialize(reused));
    FillPack(reused, {1, 2}, pointers, memory_).Finalize();
    EXPECT_EQ(GraphTensor(1, {2, 3, 4, 5}).Get(CUDNN_ATTR_TENSOR_UNIQUE_ID), 1);
  };
  step(0);
  EXPECT_EQ(CountWaits([&] {
              for (size_t i = 1; i < 50; ++i) step(i);
            }),
            0U);
  const GraphPart uneven(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR);
  EXPECT_EQ(cudnnBackendFinalize(FillPack(uneven, {1, 2, 3}, {memory_, scalars}, memory_)),
            CUDNN_STATUS_BAD_PARAM);
  EXPECT_EQ(cudnnBackendFinalize(reused), CUDNN_STATUS_BAD_PARAM);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(DnnGraphTest, RefillingAFusedPackDoesNotWait) {
  cudnnFusedOpsVariantParamPack_t pack = nullptr;
  ASSERT_OK(
      cudnnCreateFusedOpsVariantParamPack(&pack, CUDNN_FUSED_BN_FINALIZE_STATISTICS_TRAINING));
  const auto step = [&](size_t i) {
    double factor = 1.0 / static_cast<double>(1 + i);
    EXPECT_OK(cudnnSetFusedOpsVariantParamPackAttribute(pack, CUDNN_PTR_YSUM, memory_ + (256 * i)));
    EXPECT_OK(cudnnSetFusedOpsVariantParamPackAttribute(pack, CUDNN_SCALAR_DOUBLE_BN_EXP_AVG_FACTOR,
                                                        &factor));
  };
  step(0);
  EXPECT_EQ(CountWaits([&] {
              for (size_t i = 1; i < 8; ++i) step(i);
            }),
            0U);
  double factor = 0;
  EXPECT_OK(cudnnGetFusedOpsVariantParamPackAttribute(pack, CUDNN_SCALAR_DOUBLE_BN_EXP_AVG_FACTOR,
                                                      &factor));
  EXPECT_EQ(factor, 0.125);
  EXPECT_EQ(cudnnSetFusedOpsVariantParamPackAttribute(pack, CUDNN_PTR_YSUM, &factor),
            CUDNN_STATUS_BAD_PARAM);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("no memory that the device can use"));
}

TEST_F(DnnGraphTest, NoHostAddressCrosses) {
  char host = 0;
  EXPECT_EQ(VariantPack({1}, {&host}, &host)
                .Get<void*>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR),
            nullptr);

  std::string log;
  const auto note = [](cudnnSeverity_t, void* udata, const cudnnDebug_t*, const char* line) {
    for (; *line != '\0'; line += std::string_view(line).size() + 1)
      *static_cast<std::string*>(udata) += line;
  };
  ASSERT_OK(cudnnSetCallback(CUDNN_SEV_INFO_EN, &log, note));
  cudnnTensorDescriptor_t tensor = nullptr;
  size_t size = 0;
  EXPECT_OK(cudnnCreateTensorDescriptor(&tensor));
  EXPECT_OK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 2, 3, 4));
  EXPECT_OK(cudnnGetTensorSizeInBytes(tensor, &size));
  VariantPack({1}, {nullptr}, nullptr);
  EXPECT_OK(cudnnSetCallback(0, nullptr, nullptr));
  EXPECT_THAT(log, HasSubstr("addr=(server)"));
  EXPECT_THAT(log, testing::Not(testing::ContainsRegex("0x[0-9a-f]{9}")));
}

TEST_F(DnnGraphTest, WhatCudnnTakesOnTrustIsChecked) {
  const GraphPart operation(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR);
  const GraphPart tensor(CUDNN_BACKEND_TENSOR_DESCRIPTOR);
  constexpr auto kX = CUDNN_ATTR_OPERATION_POINTWISE_XDESC;
  void* dead = nullptr;
  for (int i = 0; i < 2; ++i) {
    const GraphPart good = GraphTensor(1, {1, 1, 1, 1});
    EXPECT_OK(Link(GraphPart(CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR), kX, dead = good));
  }
  EXPECT_EQ(Link(operation, kX, dead), CUDNN_STATUS_BAD_PARAM);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("destroyed"));
  EXPECT_EQ(Link(operation, kX, VariantPack({1}, {memory_}, nullptr)),
            CUDNN_STATUS_BAD_PARAM_DESCRIPTOR_TYPE);
  EXPECT_EQ(Link(tensor, CUDNN_ATTR_TENSOR_RAGGED_OFFSET_DESC, tensor),
            CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED);
  const int unknown = 99;
  EXPECT_EQ(cudnnBackendSetAttribute(tensor, CUDNN_ATTR_TENSOR_DATA_TYPE, CUDNN_TYPE_DATA_TYPE, 1,
                                     &unknown),
            CUDNN_STATUS_BAD_PARAM);
  EXPECT_EQ(cudnnBackendSetAttribute(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64,
                                     int64_t{1} << 61, &unknown),
            CUDNN_STATUS_BAD_PARAM);
  EXPECT_EQ(
      cudnnBackendSetAttribute(tensor, CUDNN_ATTR_TENSOR_DIMENSIONS, CUDNN_TYPE_INT64, 1, memory_),
      CUDNN_STATUS_BAD_PARAM);
  EXPECT_EQ(cudnnBackendFinalize(GraphPart(CUDNN_BACKEND_ENGINECFG_DESCRIPTOR)),
            CUDNN_STATUS_BAD_PARAM);
  EXPECT_EQ(cudnnBackendSetAttribute(GraphPart(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR),
                                     CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION, CUDNN_TYPE_CHAR,
                                     3, "{}"),
            CUDNN_STATUS_NOT_SUPPORTED);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("JSON"));

  cudnnSpatialTransformerDescriptor_t transformer = nullptr;
  const std::vector<int> dims(100, 1);
  ASSERT_OK(cudnnCreateSpatialTransformerDescriptor(&transformer));
  EXPECT_EQ(cudnnSetSpatialTransformerNdDescriptor(transformer, CUDNN_SAMPLER_BILINEAR,
                                                   CUDNN_DATA_FLOAT, 100, dims.data()),
            CUDNN_STATUS_NOT_SUPPORTED);
  EXPECT_OK(cudaDeviceSynchronize());
}

// Runs a FusedGraph whose inputs are zeros and whose bias is one, so every output is one.
class DnnPlanTest : public DnnGraphTest {
 protected:
  void SetUp() override {
    if (!OnGpu()) GTEST_SKIP() << "A plan needs a GPU.";
    ASSERT_OK(cudnnCreate(&handle_));
    const std::vector<float> ones(FusedGraph::kK, 1);
    ASSERT_OK(cudaMemset(memory_, 0, 1 << 20));
    ASSERT_OK(
        cudaMemcpy(memory_, ones.data(), ones.size() * sizeof(float), cudaMemcpyHostToDevice));
  }

  cudnnStatus_t Run(void* plan, void* scale, size_t place = 0) {
    output_ = memory_ + 65536 + (4096 * place);
    return cudnnBackendExecute(
        handle_, plan,
        VariantPack(FusedGraph::kIds, {memory_ + 256, memory_ + 8192, scale, memory_, output_},
                    memory_ + (1 << 19)));
  }

  cudnnHandle_t handle_ = nullptr;
  char* output_ = nullptr;
};

TEST_F(DnnPlanTest, ASteadyLoopDoesNotWaitThoughThePlansPartsAreGone) {
  const GraphPart plan = FusedGraph(handle_).Plan();
  float scale = 1;
  ASSERT_OK(Run(plan, &scale));
  EXPECT_EQ(CountWaits([&] {
              for (size_t i = 1; i < 50; ++i, ++scale) EXPECT_OK(Run(plan, &scale, i));
            }),
            0U);
  EXPECT_EQ(Download(output_, 4), Download(memory_, 4));

  for (void* bad : {static_cast<void*>(memory_), static_cast<void*>(nullptr)}) {
    EXPECT_EQ(Run(plan, bad), CUDNN_STATUS_BAD_PARAM);
    EXPECT_THAT(LastErrorDetail(), HasSubstr("by value"));
  }
  EXPECT_EQ(Run(GraphTensor(1, {1, 1, 1, 1}), &scale), CUDNN_STATUS_BAD_PARAM_DESCRIPTOR_TYPE);

  ASSERT_OK(cudnnDestroy(handle_));
  ASSERT_OK(cudnnCreate(&handle_));
  EXPECT_OK(Run(plan, &scale, 60));
  EXPECT_EQ(Download(output_, 4), Download(memory_, 4));
}

TEST_F(DnnPlanTest, ATextHasNothingOfTheWorkersAndComesBackOnlyUnchanged) {
  constexpr auto kJson = CUDNN_ATTR_EXECUTION_PLAN_JSON_REPRESENTATION;
  FusedGraph graph(handle_);
  std::string text(1 << 20, '\0');
  text.resize(graph.Plan().GetArray(kJson, CUDNN_TYPE_CHAR, std::ssize(text), text.data()));
  EXPECT_THAT(text, testing::ContainsRegex(R"("rawData":"A+=*")"));
  graph.NewPlan().SetArray(kJson, CUDNN_TYPE_CHAR, std::ssize(text), text.data());
  text[text.size() / 2] ^= 1;
  EXPECT_EQ(cudnnBackendSetAttribute(graph.NewPlan(), kJson, CUDNN_TYPE_CHAR, std::ssize(text),
                                     text.data()),
            CUDNN_STATUS_NOT_SUPPORTED);
}

TEST_F(DnnPlanTest, CallsThatWouldCrashCudnnAreRefused) {
  constexpr auto kOps = CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE;
  cudnnFusedOpsConstParamPack_t empty = nullptr;
  cudnnFusedOpsPlan_t plan = nullptr;
  size_t size = 0;
  ASSERT_OK(cudnnCreateFusedOpsConstParamPack(&empty, kOps));
  ASSERT_OK(cudnnCreateFusedOpsPlan(&plan, kOps));
  EXPECT_EQ(cudnnMakeFusedOpsPlan(handle_, plan, empty, &size), CUDNN_STATUS_BAD_PARAM);
  EXPECT_EQ(cudnnSpatialTfGridGeneratorForward(handle_, nullptr, memory_, memory_),
            CUDNN_STATUS_BAD_PARAM);
  EXPECT_EQ(cudnnQueryRuntimeError(handle_, nullptr, CUDNN_ERRQUERY_RAWCODE, nullptr),
            CUDNN_STATUS_BAD_PARAM);
  EXPECT_OK(cudaDeviceSynchronize());
}

TEST_F(DnnGraphTest, AResetDropsOnlyWhatNeedsTheContext) {
  void* plan = nullptr;
  const GraphPart tensor = GraphTensor(7, {1, 2, 3, 4});
  ASSERT_OK(cudnnBackendCreateDescriptor(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, &plan));
  ASSERT_OK(cudaDeviceReset());
  EXPECT_EQ(tensor.Get(CUDNN_ATTR_TENSOR_UNIQUE_ID), 7);
  EXPECT_EQ(cudnnBackendFinalize(plan), CUDNN_STATUS_BAD_PARAM);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("not a live"));
}

TEST_F(DnnGraphTest, RandomCallsLeaveTheWorkerAlive) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  const auto pick = [&](const auto& from) { return from[random() % std::size(from)]; };
  // A kind of descriptor, and the numbers of its attributes.
  struct Kind {
    int type, first, count;
  };
  constexpr Kind kKinds[] = {
      {0, 0, 10},     {1, 100, 7},   {2, 1300, 9},  {3, 300, 5},   {4, 200, 5},   {5, 400, 8},
      {7, 600, 2},    {8, 1200, 4},  {10, 700, 6},  {13, 750, 9},  {15, 800, 5},  {16, 1000, 4},
      {17, 900, 14},  {18, 1500, 4}, {19, 1520, 8}, {24, 1700, 9}, {25, 1710, 7}, {27, 1800, 4},
      {29, 2000, 15}, {33, 2310, 4}, {34, 2400, 3}, {38, 2700, 3}};
  constexpr int kTypes[] = {0, 1, 2, 3, 3, 3, 4, 5, 6, 7, 8, 9, 14, 15, 15, 15, 21, 23, 24, 26, 27};
  constexpr int64_t kNumbers[] = {-1, 0, 1, 1, 1, 2, 2, 4, 13, 99};
  std::vector<GraphPart> parts = {GraphTensor(1, {2, 8, 4, 4}),
                                  GraphTensor(2, {1, 1, 1, 1}, Place::kByValue)};
  int succeeded = 0;
  for (int round = 0; round < 250; ++round) {
    const Kind kind = pick(kKinds);
    const GraphPart part(static_cast<cudnnBackendDescriptorType_t>(kind.type));
    for (int step = 0; step < 30; ++step) {
      const auto name =
          static_cast<cudnnBackendAttributeName_t>(kind.first + (random() % kind.count));
      const auto type = static_cast<cudnnBackendAttributeType_t>(pick(kTypes));
      Longs array(200);
      for (int64_t& word : array) {
        word = type == CUDNN_TYPE_BACKEND_DESCRIPTOR ? std::bit_cast<int64_t, void*>(pick(parts))
                                                     : pick(kNumbers);
      }
      int64_t count = pick(kNumbers);
      if (step == 22 && cudnnBackendFinalize(part) == CUDNN_STATUS_SUCCESS) parts.push_back(part);
      const cudnnStatus_t status =
          step < 20 ? cudnnBackendSetAttribute(part, name, type, count, array.data())
                    : cudnnBackendGetAttribute(part, name, type, count, &count,
                                               step % 3 == 0 ? nullptr : array.data());
      ASSERT_NE(status, CUDNN_STATUS_EXECUTION_FAILED)
          << "attribute " << name << ", step " << step << ": " << LastErrorDetail();
      succeeded += status == CUDNN_STATUS_SUCCESS ? 1 : 0;
    }
  }
  EXPECT_GT(succeeded, 100);
  EXPECT_OK(cudaDeviceSynchronize());
}

using DnnGraphOnCpuTest = ClientTest;

// lacking_functions_test.cc has the operations that name their C function.
TEST_F(DnnGraphOnCpuTest, TheHandWrittenFunctionsSayNotSupported) {
  if (OnGpu()) GTEST_SKIP() << "This is about the CPU backend.";
  int64_t number = 0;
  int is_null = 0;
  cudnnStatus_t found = {};
  for (const cudnnStatus_t status :
       {cudnnBackendSetAttribute(nullptr, CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1,
                                 &number),
        cudnnBackendGetAttribute(nullptr, CUDNN_ATTR_TENSOR_UNIQUE_ID, CUDNN_TYPE_INT64, 1, &number,
                                 nullptr),
        cudnnSetFusedOpsConstParamPackAttribute(nullptr, CUDNN_PARAM_BN_MODE, &number),
        cudnnGetFusedOpsConstParamPackAttribute(nullptr, CUDNN_PARAM_BN_MODE, &number, &is_null),
        cudnnSetFusedOpsVariantParamPackAttribute(nullptr, CUDNN_PTR_XDATA, nullptr),
        cudnnGetFusedOpsVariantParamPackAttribute(nullptr, CUDNN_PTR_XDATA, &number),
        cudnnQueryRuntimeError(nullptr, &found, CUDNN_ERRQUERY_RAWCODE, nullptr)}) {
    EXPECT_EQ(status, CUDNN_STATUS_NOT_SUPPORTED);
  }
}

}  // namespace
}  // namespace gpuwire::test
