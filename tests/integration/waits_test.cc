// Which calls wait for the server.

#include <vector>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using WaitsTest = ClientTest;

// The forward pass and part of the backward pass of a small network, written as programs often are:
// its descriptors are made and destroyed each time, and it walks through a buffer of batches.
class Network {
 public:
  static constexpr int kPasses = 12;

  Network() {
    EXPECT_OK(cudnnCreate(&dnn_));
    EXPECT_OK(cublasCreate(&blas_));
    const std::vector<float> weights(kMaps * 9, 0.125);
    EXPECT_OK(cublasSetVector(kMaps * 9, sizeof(float), weights.data(), 1, filters_, 1));
  }

  void Step(int pass) {
    float* const batch = batches_ + pass * kPixels;
    const std::vector<float> images(kPixels, static_cast<float>(pass + 1));
    const auto kind = cudaMemcpyHostToDevice;
    EXPECT_OK(cudaMemcpy(batch, images.data(), kPixels * sizeof(float), kind));
    EXPECT_OK(cudaMemcpy(bulk_, bulk_bytes_.data(), bulk_bytes_.size(), kind));
    EXPECT_OK(cudaMemset(dense_, 0, kFeatures * kFeatures * sizeof(float)));
    Convolve(batch);
    const float rate = 1.0F / static_cast<float>(pass + 2);
    EXPECT_OK(cublasSgemm(blas_, CUBLAS_OP_N, CUBLAS_OP_T, kFeatures, kFeatures, kBatch, &rate,
                          maps_, kFeatures, maps_, kFeatures, &kOne, dense_, kFeatures));
    EXPECT_OK(cublasSaxpy(blas_, kMaps * 9, &rate, gradient_, 1, sum_, 1));
    cudaEvent_t done = nullptr;
    EXPECT_OK(cudaEventCreate(&done));
    EXPECT_OK(cudaEventRecord(done));
    EXPECT_OK(cudaEventDestroy(done));
  }

  // Checks the result of Step(pass).
  void Read(int pass) const {
    float value = 0;
    EXPECT_OK(cudaMemcpy(&value, dense_, sizeof value, cudaMemcpyDeviceToHost));
    const double feature = 9 * 0.125 * (pass + 1);
    const double expected = kBatch * feature * feature / (pass + 2);
    EXPECT_NEAR(value, expected, expected / 100);
  }

 private:
  static constexpr int kBatch = 4, kMaps = 2, kPixels = kBatch * 8 * 8, kFeatures = kMaps * 6 * 6;
  static constexpr float kZero = 0, kOne = 1;
  static constexpr size_t kWorkspace = kMiB;

  void Convolve(const float* batch) {
    cudnnTensorDescriptor_t in = nullptr, out = nullptr;
    cudnnFilterDescriptor_t filter = nullptr;
    cudnnConvolutionDescriptor_t convolution = nullptr;
    cudnnActivationDescriptor_t relu = nullptr;
    EXPECT_OK(cudnnCreateTensorDescriptor(&in));
    EXPECT_OK(cudnnCreateTensorDescriptor(&out));
    EXPECT_OK(cudnnCreateFilterDescriptor(&filter));
    EXPECT_OK(cudnnCreateConvolutionDescriptor(&convolution));
    EXPECT_OK(cudnnCreateActivationDescriptor(&relu));
    const auto layout = CUDNN_TENSOR_NCHW;
    const auto type = CUDNN_DATA_FLOAT;
    EXPECT_OK(cudnnSetTensor4dDescriptor(in, layout, type, kBatch, 1, 8, 8));
    EXPECT_OK(cudnnSetFilter4dDescriptor(filter, type, layout, kMaps, 1, 3, 3));
    EXPECT_OK(cudnnSetConvolution2dDescriptor(convolution, 0, 0, 1, 1, 1, 1,
                                              CUDNN_CROSS_CORRELATION, type));
    EXPECT_OK(cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0));
    int n = 0, c = 0, h = 0, w = 0;
    EXPECT_OK(cudnnGetConvolution2dForwardOutputDim(convolution, in, filter, &n, &c, &h, &w));
    EXPECT_EQ(n * c * h * w, kBatch * kFeatures);
    EXPECT_OK(cudnnSetTensor4dDescriptor(out, layout, type, n, c, h, w));

    const auto algorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM;
    size_t needed = 0;
    EXPECT_OK(cudnnGetConvolutionForwardWorkspaceSize(dnn_, in, filter, convolution, out, algorithm,
                                                      &needed));
    EXPECT_OK(cudnnConvolutionForward(dnn_, &kOne, in, batch, filter, filters_, convolution,
                                      algorithm, workspace_, needed, &kZero, out, maps_));
    EXPECT_OK(cudnnActivationForward(dnn_, relu, &kOne, out, maps_, &kZero, out, maps_));
    EXPECT_OK(cudnnConvolutionBackwardFilter(dnn_, &kOne, in, batch, out, maps_, convolution,
                                             CUDNN_CONVOLUTION_BWD_FILTER_ALGO_0, workspace_,
                                             kWorkspace, &kZero, filter, gradient_));
    EXPECT_OK(cudnnDestroyActivationDescriptor(relu));
    EXPECT_OK(cudnnDestroyConvolutionDescriptor(convolution));
    EXPECT_OK(cudnnDestroyFilterDescriptor(filter));
    EXPECT_OK(cudnnDestroyTensorDescriptor(out));
    EXPECT_OK(cudnnDestroyTensorDescriptor(in));
  }

  cudnnHandle_t dnn_ = nullptr;
  cublasHandle_t blas_ = nullptr;
  const Bytes bulk_bytes_ = Pattern(6 * kMiB, 1);
  char* bulk_ = Allocate(bulk_bytes_.size());
  char* workspace_ = Allocate(kWorkspace);
  float* batches_ = Allocate<float>(kPasses * kPixels);
  float* filters_ = Allocate<float>(kMaps * 9);
  float* gradient_ = Allocate<float>(kMaps * 9);
  float* sum_ = Allocate<float>(kMaps * 9);
  float* maps_ = Allocate<float>(kBatch * kFeatures);
  float* dense_ = Allocate<float>(kFeatures * kFeatures);
};

TEST_F(WaitsTest, TrainingStepWaitsOnlyToReadOrSynchronise) {
  Network network;
  EXPECT_GT(CountWaits([&] { network.Step(0); }), 20U);
  for (int pass = 1; pass < Network::kPasses; ++pass) {
    SCOPED_TRACE(pass);
    EXPECT_EQ(CountWaits([&] { network.Step(pass); }), 0U);
    if (pass % 2 == 0) continue;
    EXPECT_EQ(CountWaits([&] { network.Read(pass); }), 1U);
    EXPECT_EQ(CountWaits([] { EXPECT_OK(cudaDeviceSynchronize()); }), 1U);
  }
}

TEST_F(WaitsTest, EveryCallWaitsWhenAskedTo) {
  const Session session = NewSession("wait");
  const SessionScope scope(session);
  Network network;
  network.Step(0);
  network.Step(1);
  network.Read(1);
  EXPECT_GT(session.statistics().calls, 50U);
  EXPECT_EQ(session.statistics().waits, session.statistics().calls);
}

TEST_F(WaitsTest, PipelinedCallsReturnWhileTheWorkerStandsStill) {
  const Scaler scaler;
  const Gate gate(server_);
  EXPECT_OK(scaler.Scale(gate.block_call()));
  gate.AwaitVisitor();
  for (int i = 0; i < 10; ++i) EXPECT_OK(scaler.Scale(2));
  gate.Release();
  EXPECT_EQ(scaler.Read(), 1024);
}

TEST_F(WaitsTest, CallWindowStopsAClientThatRunsAhead) {
  const Scaler scaler;
  const Bytes bytes = Pattern(4 * kKiB, 1);
  char* const device = Allocate(bytes.size());
  Upload(device, bytes, scaler.stream);
  TestThread thread;
  const Gate gate(server_);
  EXPECT_OK(scaler.Scale(gate.block_call()));
  constexpr int kCalls = 20'000;
  std::future<int> flood = thread.Start([&] {
    int status = 0;
    for (int i = 0; i < kCalls; ++i) {
      status |= cudaMemcpyAsync(device, bytes.data(), bytes.size(), cudaMemcpyHostToDevice,
                                scaler.stream);
    }
    return status;
  });
  uint64_t sent = 0;
  do {
    sent = session_.statistics().calls;
  } while (IsBlocked(flood) && session_.statistics().calls > sent);
  EXPECT_LT(sent, uint64_t{kCalls});
  gate.Release();
  EXPECT_OK(flood.get());
  EXPECT_EQ(Download(device, bytes.size(), scaler.stream), bytes);
}

TEST_F(WaitsTest, QueriesOfProgressAndAllocationsAlwaysWait) {
  const auto five_calls = [] {
    size_t available = 0, total = 0;
    EXPECT_OK(cudaFree(Allocate(16)));
    EXPECT_OK(cudaMemGetInfo(&available, &total));
    EXPECT_OK(cudaStreamSynchronize(nullptr));
    EXPECT_OK(cudaStreamQuery(nullptr));
  };
  five_calls();
  EXPECT_GE(CountWaits(five_calls), 5U);  // More if the allocation collides with host memory.
}

TEST_F(WaitsTest, RememberedAnswersFollowTheDescriptor) {
  cudnnTensorDescriptor_t tensor = nullptr;
  ASSERT_OK(cudnnCreateTensorDescriptor(&tensor));
  const auto measure = [&] {
    for (const int n : {3, 5}) {
      size_t size = 0;
      EXPECT_OK(
          cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, 1, 1, 1));
      EXPECT_OK(cudnnGetTensorSizeInBytes(tensor, &size));
      EXPECT_EQ(size, n * sizeof(float));
    }
  };
  EXPECT_EQ(CountWaits(measure), 4U);
  EXPECT_EQ(CountWaits(measure), 0U);
}

TEST_F(WaitsTest, AlignmentAndAliasingArePartOfAShape) {
  const Scaler scaler;
  float* const v = Allocate<float>(1024);
  const auto axpy = [&](int x, int y) {
    const float alpha = 2;
    return CountWaits(
        [&] { EXPECT_OK(cublasSaxpy(scaler.handle, 4, &alpha, v + x, 1, v + y, 1)); });
  };
  EXPECT_EQ(axpy(0, 64), 1U);
  EXPECT_EQ(axpy(4, 128), 0U);
  EXPECT_EQ(axpy(1, 64), 1U);
  EXPECT_EQ(axpy(5, 64), 0U);
  EXPECT_EQ(axpy(64, 64), 1U);
  EXPECT_EQ(axpy(32, 32), 0U);
  EXPECT_EQ(CountWaits([&] { EXPECT_OK(cudaMemset(v, 1, 8)); }), 1U);
  EXPECT_EQ(CountWaits([&] { EXPECT_OK(cudaMemset(v + 1, 2, 8)); }), 0U);
}

TEST_F(WaitsTest, ShapeCacheIsBoundedAndKeepsWhatIsInUse) {
  constexpr size_t kShapes = 20'000;
  char* const device = Allocate(kShapes);
  const auto fill = [&](size_t size) {
    return CountWaits([&] { EXPECT_OK(cudaMemset(device, 0, size)); });
  };
  EXPECT_EQ(fill(1), 1U);
  for (size_t size = 2; size <= kShapes; ++size) {
    ASSERT_EQ(fill(size), 1U);
    if (size % 1000 != 0) continue;
    ASSERT_EQ(fill(1), 0U);
    ASSERT_LE(session_.statistics().shapes, 16'384U);
  }
  EXPECT_GE(session_.statistics().shapes, 8'192U);
  EXPECT_EQ(fill(kShapes - 8'000), 0U);
  EXPECT_EQ(fill(2), 1U);
}

}  // namespace
}  // namespace gpuwire::test
