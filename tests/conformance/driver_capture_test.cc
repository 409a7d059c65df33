// Graphs that are captured from streams.

#include <algorithm>
#include <array>
#include <functional>
#include <thread>

#include "tests/conformance/driver_graph_support.h"

namespace gpuwire::conformance {
namespace {

constexpr auto kGlobal = CU_STREAM_CAPTURE_MODE_GLOBAL;
constexpr auto kRelaxed = CU_STREAM_CAPTURE_MODE_RELAXED;

class DriverCapture : public GraphFixture {
 protected:
  static int StatusOf(CUstream stream) {
    auto status = CU_STREAM_CAPTURE_STATUS_INVALIDATED;
    EXPECT_OK(cuStreamIsCapturing(stream, &status));
    return status;
  }

  int Fill(CUstream stream, int byte = 1) const {
    return cudaMemsetAsync(device_, byte, kBytes, stream);
  }

  // `call` succeeds outside a capture, so a client might have stopped waiting for it.
  void ExpectToBreakCapture(const std::function<int()>& call, int status) {
    EXPECT_OK(call());
    EXPECT_OK(call());
    EXPECT_OK(cudaDeviceSynchronize());
    EXPECT_OK(cuStreamBeginCapture(stream_, kGlobal));
    EXPECT_OK(Fill(stream_));
    EXPECT_STATUS(call(), status);
    EXPECT_STATUS(Fill(stream_), cudaErrorStreamCaptureInvalidated);
    EXPECT_EQ(StatusOf(stream_), CU_STREAM_CAPTURE_STATUS_INVALIDATED);
    CUgraph graph = nullptr;
    EXPECT_STATUS(cuStreamEndCapture(stream_, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    cudaGetLastError();
  }
};

TEST_F(DriverCapture, AnIdleStreamAndTheThreadsMode) {
  auto status = CU_STREAM_CAPTURE_STATUS_ACTIVE;
  EXPECT_OK(cuStreamGetCaptureInfo(stream_, &status, nullptr, nullptr, nullptr, nullptr, nullptr));
  EXPECT_TRUE(status == CU_STREAM_CAPTURE_STATUS_NONE && StatusOf(nullptr) == status);
  EXPECT_STATUS(cuStreamIsCapturing(stream_, nullptr), CUDA_ERROR_INVALID_VALUE);
  const auto exchange = [](CUstreamCaptureMode mode) {
    EXPECT_OK(cuThreadExchangeStreamCaptureMode(&mode));
    return mode;
  };
  EXPECT_EQ(exchange(kRelaxed), kGlobal);
  std::thread([&] { EXPECT_EQ(exchange(kGlobal), kGlobal); }).join();
  EXPECT_EQ(exchange(kGlobal), kRelaxed);
}

TEST_F(DriverCapture, PinnedCopiesAndHostFunctionsRunAtEachLaunch) {
  SKIP_ON_CPU_BACKEND();
  const auto twice = [](void* ints) {
    std::for_each_n(static_cast<int*>(ints), kCount, [](int& value) { value *= 2; });
  };
  // A download is still under way when the capture takes the same memory.
  EXPECT_OK(cudaMemcpyAsync(out_, device_, kBytes, cudaMemcpyDeviceToHost, nullptr));
  EXPECT_OK(cuStreamBeginCapture(stream_, kGlobal));
  EXPECT_OK(cudaLaunchHostFunc(stream_, twice, in_));
  EXPECT_OK(cudaMemcpyAsync(device_, in_, kBytes, cudaMemcpyHostToDevice, stream_));
  EXPECT_OK(cudaMemcpyAsync(out_, device_, kBytes, cudaMemcpyDeviceToHost, stream_));
  EXPECT_OK(cuLaunchHostFunc(stream_, twice, out_));
  auto status = CU_STREAM_CAPTURE_STATUS_NONE;
  size_t last = 0;
  EXPECT_OK(cuStreamGetCaptureInfo(stream_, &status, nullptr, nullptr, nullptr, nullptr, &last));
  EXPECT_TRUE(status == CU_STREAM_CAPTURE_STATUS_ACTIVE && last == 1);
  CUgraph graph = EndCapture();
  EXPECT_EQ(CountNodes(graph), 4U);
  CUgraphExec exec = Instantiate(graph);
  for (const int value : {1, 5, 5}) {
    std::fill_n(in_, kCount, value);
    EXPECT_EQ(Run(exec), All(2 * value));
    EXPECT_EQ(Out(), All(4 * value));
  }
  for (int i = 0; i < 3; ++i) EXPECT_OK(cuGraphLaunch(exec, stream_));
  EXPECT_OK(cudaStreamSynchronize(stream_));
  EXPECT_EQ(Out(), All(160));
}

TEST_F(DriverCapture, LibrariesAndKernelsOnForkedStreams) {
  SKIP_ON_CPU_BACKEND();
  const DeviceArray x(false, {1, 2, 3, 4});
  const DeviceArray y(false, {0, 0, 0, 0});
  cudaStream_t side = nullptr;
  cudaEvent_t event = nullptr;
  cublasHandle_t blas = nullptr;
  cudnnHandle_t dnn = nullptr;
  cudnnTensorDescriptor_t tensor = nullptr;
  CUmodule module = nullptr;
  CUfunction add = nullptr;
  EXPECT_OK(cudaStreamCreate(&side));
  EXPECT_OK(cudaEventCreate(&event));
  EXPECT_OK(cublasCreate(&blas));
  EXPECT_OK(cublasSetStream(blas, stream_));
  EXPECT_OK(cudnnCreate(&dnn));
  EXPECT_OK(cudnnSetStream(dnn, stream_));
  EXPECT_OK(cudnnCreateTensorDescriptor(&tensor));
  EXPECT_OK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 2, 2));
  EXPECT_OK(cuModuleLoadData(&module, test::kKernels));
  EXPECT_OK(cuModuleGetFunction(&add, module, "add"));

  const float one = 1;
  const float two = 2;
  int term = 7;
  std::array<void*, 2> parameters = {static_cast<void*>(&device_), &term};
  EXPECT_OK(cuStreamBeginCapture(stream_, kGlobal));
  EXPECT_OK(cudaEventRecord(event, stream_));
  EXPECT_OK(cudaStreamWaitEvent(side, event, 0));
  EXPECT_EQ(StatusOf(side), CU_STREAM_CAPTURE_STATUS_ACTIVE);
  EXPECT_OK(cuLaunchKernel(add, 1, 1, 1, kCount, 1, 1, 0, side, parameters.data(), nullptr));
  EXPECT_OK(cublasSscal(blas, 4, &two, x.data(), 1));
  EXPECT_OK(cudnnAddTensor(dnn, &one, tensor, x.data(), &one, tensor, y.data()));
  // A library's failure leaves the capture alone.
  EXPECT_STATUS(cublasSscal(nullptr, 4, &two, x.data(), 1), CUBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_OK(cudaEventRecord(event, side));
  EXPECT_OK(cudaStreamWaitEvent(stream_, event, 0));
  CUgraphExec exec = Instantiate(EndCapture());
  EXPECT_TRUE(Near(x.Read(), x.initial(), 0));
  EXPECT_EQ(Run(exec), All(7));
  EXPECT_EQ(Run(exec), All(14));
  EXPECT_TRUE(Near(y.Read(), {6, 12, 18, 24}, 0));

  EXPECT_OK(cuModuleUnload(module));
  EXPECT_OK(cudnnDestroyTensorDescriptor(tensor));
  EXPECT_OK(cudnnDestroy(dnn));
  EXPECT_OK(cublasDestroy(blas));
  EXPECT_OK(cudaEventDestroy(event));
  EXPECT_OK(cudaStreamDestroy(side));
}

TEST_F(DriverCapture, IllegalCallsFailThemselves) {
  SKIP_ON_CPU_BACKEND();
  constexpr int kUnsupported = cudaErrorStreamCaptureUnsupported;
  constexpr int kImplicit = cudaErrorStreamCaptureImplicit;
  Ints pageable(kCount);
  CUgraph graph = nullptr;
  EXPECT_STATUS(cuStreamBeginCapture(nullptr, kGlobal), kUnsupported);
  EXPECT_STATUS(cuStreamEndCapture(stream_, &graph), CUDA_ERROR_ILLEGAL_STATE);
  ExpectToBreakCapture([&] { return Fill(nullptr); }, kImplicit);
  ExpectToBreakCapture(
      [&] { return cudaMemcpy(device_, pageable.data(), kBytes, cudaMemcpyHostToDevice); },
      kImplicit);
  ExpectToBreakCapture([&] { return cudaMemcpy(out_, in_, kBytes, cudaMemcpyHostToHost); },
                       kImplicit);
  ExpectToBreakCapture([&] { return cudaStreamSynchronize(stream_); }, kUnsupported);
  ExpectToBreakCapture(
      [&] {
        return cudaStreamAddCallback(stream_, [](cudaStream_t, cudaError_t, void*) {}, nullptr, 0);
      },
      kUnsupported);
  CUgraphExec exec = Instantiate(NewGraph());
  ExpectToBreakCapture([&] { return cuGraphLaunch(exec, stream_); }, kUnsupported);

  cudaStream_t side = nullptr;
  cudaEvent_t event = nullptr;
  EXPECT_OK(cudaStreamCreate(&side));
  EXPECT_OK(cudaEventCreate(&event));
  EXPECT_OK(cudaEventRecord(event, stream_));
  EXPECT_OK(cudaStreamWaitEvent(side, event, 0));
  EXPECT_OK(cuStreamBeginCapture(stream_, kGlobal));
  EXPECT_STATUS(cuStreamBeginCapture(stream_, kGlobal), CUDA_ERROR_ILLEGAL_STATE);
  EXPECT_OK(cudaEventRecord(event, stream_));
  EXPECT_OK(cudaStreamWaitEvent(side, event, 0));
  EXPECT_OK(Fill(side));
  EXPECT_STATUS(cuStreamEndCapture(stream_, &graph), CUDA_ERROR_STREAM_CAPTURE_UNJOINED);
  EXPECT_STATUS(cudaStreamWaitEvent(side, event, 0), cudaErrorInvalidValue);
  cudaGetLastError();
  EXPECT_OK(cudaEventDestroy(event));
  EXPECT_OK(cudaStreamDestroy(side));
}

TEST_F(DriverCapture, ModesAndOtherThreads) {
  SKIP_ON_CPU_BACKEND();
  cudaStream_t apart = nullptr;
  EXPECT_OK(cudaStreamCreateWithFlags(&apart, cudaStreamNonBlocking));
  const auto allocate = [] { const DeviceMemory memory(kBytes); };
  const auto elsewhere = [](const std::function<void()>& body) {
    std::thread([&] {
      EXPECT_OK(cudaSetDevice(0));
      body();
    }).join();
  };
  // These copies are legal in any mode, though a server waits for streams and events to make them.
  constexpr size_t kLarge = 1 << 20;
  const DeviceMemory large(kLarge * sizeof(int));
  const auto copy = [&] {
    const Ints values(kLarge, 3);
    EXPECT_OK(
        cudaMemcpy(large.data(), values.data(), kLarge * sizeof(int), cudaMemcpyHostToDevice));
    EXPECT_TRUE(Download<int>(DevicePointer(large), kLarge) == values);
  };
  EXPECT_OK(cuStreamBeginCapture(apart, kGlobal));
  copy();
  elsewhere(copy);
  elsewhere([&] {
    auto mode = kRelaxed;
    EXPECT_OK(cuThreadExchangeStreamCaptureMode(&mode));
    allocate();
  });
  EXPECT_OK(Fill(apart, 0));
  EXPECT_OK(cuStreamEndCapture(apart, &graphs_.emplace_back()));
  EXPECT_EQ(CountNodes(graphs_.back()), 1U);

  CUgraph graph = nullptr;
  void* memory = nullptr;
  EXPECT_OK(cuStreamBeginCapture(apart, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
  elsewhere(allocate);
  EXPECT_STATUS(cudaMalloc(&memory, kBytes), cudaErrorStreamCaptureUnsupported);
  EXPECT_STATUS(cuStreamEndCapture(apart, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  cudaGetLastError();

  EXPECT_OK(cuStreamBeginCapture(apart, kRelaxed));
  elsewhere([&] { EXPECT_OK(cuStreamEndCapture(apart, &graphs_.emplace_back())); });
  EXPECT_OK(cudaStreamDestroy(apart));
}

TEST_F(DriverCapture, Allocations) {
  SKIP_ON_CPU_BACKEND();
  CUdeviceptr scratch = 0;
  EXPECT_OK(cuStreamBeginCapture(stream_, kGlobal));
  EXPECT_OK(cuMemAllocAsync(&scratch, kBytes, stream_));
  EXPECT_OK(cudaMemsetAsync(RuntimePointer(scratch), 1, kBytes, stream_));
  EXPECT_OK(
      cudaMemcpyAsync(device_, RuntimePointer(scratch), kBytes, cudaMemcpyDeviceToDevice, stream_));
  EXPECT_OK(cuMemFreeAsync(scratch, stream_));
  CUgraphExec exec = Instantiate(EndCapture());
  EXPECT_EQ(Run(exec), All(0x01010101));
  EXPECT_EQ(Run(exec), All(0x01010101));
}

}  // namespace
}  // namespace gpuwire::conformance
