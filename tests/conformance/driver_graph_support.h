// What the tests of graphs and of stream capture share.

#ifndef GPUWIRE_TESTS_CONFORMANCE_DRIVER_GRAPH_SUPPORT_H_
#define GPUWIRE_TESTS_CONFORMANCE_DRIVER_GRAPH_SUPPORT_H_

#include <algorithm>
#include <vector>

#include "tests/conformance/driver_support.h"
#include "tests/support/kernels.h"

namespace gpuwire::conformance {

class GraphFixture : public DriverTest {
 protected:
  static constexpr size_t kCount = 64;
  static constexpr size_t kBytes = kCount * sizeof(int);
  using Ints = std::vector<int>;

  void Open() override {
    DriverTest::Open();
    EXPECT_OK(cudaStreamCreate(&stream_));
    EXPECT_OK(cudaMalloc(reinterpret_cast<void**>(&device_), kBytes));
    EXPECT_OK(cudaMemset(device_, 0, kBytes));
    for (int** host : {&in_, &out_}) {
      EXPECT_OK(cudaMallocHost(reinterpret_cast<void**>(host), kBytes));
      std::fill_n(*host, kCount, 0);
    }
  }

  void Close() override {
    for (CUgraphExec exec : execs_) EXPECT_OK(cuGraphExecDestroy(exec));
    for (CUgraph graph : graphs_) EXPECT_OK(cuGraphDestroy(graph));
    for (int* host : {in_, out_}) EXPECT_OK(cudaFreeHost(host));
    EXPECT_OK(cudaFree(device_));
    EXPECT_OK(cudaStreamDestroy(stream_));
  }

  CUgraph NewGraph() {
    EXPECT_OK(cuGraphCreate(&graphs_.emplace_back(), 0));
    return graphs_.back();
  }

  CUgraph EndCapture() {
    EXPECT_OK(cuStreamEndCapture(stream_, &graphs_.emplace_back()));
    return graphs_.back();
  }

  CUgraphExec Instantiate(CUgraph graph) {
    EXPECT_OK(cuGraphInstantiate(&execs_.emplace_back(), graph, 0));
    return execs_.back();
  }

  // Gives what the device's memory holds afterwards.
  Ints Run(CUgraphExec exec) {
    EXPECT_OK(cuGraphLaunch(exec, stream_));
    EXPECT_OK(cudaStreamSynchronize(stream_));
    return Download<int>(DevicePointer(device_), kCount);
  }

  static Ints All(int value) {
    return Ints(kCount, value);
  }  // NOLINT(modernize-return-braced-init-list)
  [[nodiscard]] Ints Out() const { return {out_, out_ + kCount}; }

  static size_t CountNodes(CUgraph graph) {
    size_t count = 0;
    EXPECT_OK(cuGraphGetNodes(graph, nullptr, &count));
    return count;
  }

  cudaStream_t stream_ = nullptr;
  int* device_ = nullptr;
  int* in_ = nullptr;  // These two are pinned.
  int* out_ = nullptr;
  std::vector<CUgraph> graphs_;
  std::vector<CUgraphExec> execs_;
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_DRIVER_GRAPH_SUPPORT_H_
