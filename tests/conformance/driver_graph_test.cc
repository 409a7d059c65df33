// Graphs that are built node by node.

#include <algorithm>
#include <array>
#include <vector>

#include "tests/conformance/driver_graph_support.h"

namespace gpuwire::conformance {
namespace {

constexpr int kInvalid = CUDA_ERROR_INVALID_VALUE;

class DriverGraph : public GraphFixture {
 protected:
  static CUcontext Context() {
    CUcontext context = nullptr;
    EXPECT_OK(cuCtxGetCurrent(&context));
    return context;
  }

  static CUgraphNode AddEmpty(CUgraph graph, const std::vector<CUgraphNode>& after = {}) {
    CUgraphNode node = nullptr;
    EXPECT_OK(cuGraphAddEmptyNode(&node, graph, after.data(), after.size()));
    return node;
  }

  [[nodiscard]] CUDA_MEMSET_NODE_PARAMS Fill(unsigned value) const {
    return {DevicePointer(device_), kBytes, value, sizeof(int), kCount, 1};
  }

  CUgraphNode AddFill(CUgraph graph, unsigned value) const {
    const CUDA_MEMSET_NODE_PARAMS fill = Fill(value);
    CUgraphNode node = nullptr;
    EXPECT_OK(cuGraphAddMemsetNode(&node, graph, nullptr, 0, &fill, Context()));
    return node;
  }

  [[nodiscard]] CUDA_MEMCPY3D Upload(const int* host) const {
    auto copy = CUDA_MEMCPY3D();
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = host;
    copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.dstDevice = DevicePointer(device_);
    copy.WidthInBytes = kBytes;
    copy.Height = copy.Depth = 1;
    return copy;
  }
};

TEST_F(DriverGraph, NodesAndEdges) {
  SKIP_ON_CPU_BACKEND();
  CUgraph graph = NewGraph();
  CUgraphNode a = AddEmpty(graph);
  CUgraphNode b = AddEmpty(graph, {a});
  CUgraphNode c = AddEmpty(graph);
  EXPECT_OK(cuGraphAddDependencies(graph, &b, &c, nullptr, 1));
  EXPECT_STATUS(cuGraphAddDependencies(graph, &b, &c, nullptr, 1), kInvalid);

  std::array<CUgraphNode, 4> nodes = {a, a, a, a};
  std::array<CUgraphNode, 4> targets = {};
  size_t count = nodes.size();
  EXPECT_OK(cuGraphGetNodes(graph, nodes.data(), &count));
  EXPECT_TRUE(count == 3 && nodes == (std::array<CUgraphNode, 4>{a, b, c, nullptr}));
  EXPECT_OK(cuGraphGetRootNodes(graph, nodes.data(), &count));
  EXPECT_TRUE(count == 1 && nodes[0] == a);
  EXPECT_OK(cuGraphNodeGetDependencies(c, nodes.data(), nullptr, &count));
  EXPECT_TRUE(count == 1 && nodes[0] == b);
  EXPECT_OK(cuGraphNodeGetDependentNodes(b, nodes.data(), nullptr, &count));
  EXPECT_TRUE(count == 1 && nodes[0] == c);

  EXPECT_OK(cuGraphRemoveDependencies(graph, &a, &b, nullptr, 1));
  EXPECT_STATUS(cuGraphRemoveDependencies(graph, &a, &b, nullptr, 1), kInvalid);
  count = nodes.size();
  EXPECT_OK(cuGraphGetEdges(graph, nodes.data(), targets.data(), nullptr, &count));
  EXPECT_TRUE(count == 1 && nodes[0] == b && targets[0] == c);
  EXPECT_OK(cuGraphDestroyNode(b));
  EXPECT_OK(cuGraphGetEdges(graph, nullptr, nullptr, nullptr, &count));
  EXPECT_TRUE(count == 0 && CountNodes(graph) == 2);

  CUgraphNodeType type = CU_GRAPH_NODE_TYPE_KERNEL;
  EXPECT_OK(cuGraphNodeGetType(AddEmpty(graph), &type));
  EXPECT_TRUE(type == CU_GRAPH_NODE_TYPE_EMPTY);
}

TEST_F(DriverGraph, Refusals) {
  SKIP_ON_CPU_BACKEND();
  CUgraph graph = NewGraph();
  CUgraph unused = nullptr;
  CUgraphNode a = AddEmpty(graph);
  CUgraphNode foreign = AddEmpty(NewGraph());
  CUgraphNode node = nullptr;
  CUDA_MEMSET_NODE_PARAMS fill = Fill(1);
  CUDA_MEMCPY3D copy = Upload(in_);
  CUDA_HOST_NODE_PARAMS host = {};
  EXPECT_STATUS(cuGraphCreate(&unused, 1), kInvalid);
  EXPECT_STATUS(cuGraphDestroy(nullptr), kInvalid);
  EXPECT_STATUS(cuGraphLaunch(nullptr, stream_), kInvalid);
  EXPECT_STATUS(cuGraphAddEmptyNode(&node, nullptr, nullptr, 0), kInvalid);
  EXPECT_STATUS(cuGraphAddEmptyNode(&node, graph, nullptr, 1), kInvalid);
  EXPECT_STATUS(cuGraphAddEmptyNode(&node, graph, &foreign, 1), kInvalid);
  EXPECT_STATUS(cuGraphAddHostNode(&node, graph, nullptr, 0, &host), kInvalid);
  EXPECT_STATUS(cuGraphMemsetNodeSetParams(a, &fill), kInvalid);
  EXPECT_STATUS(cuGraphChildGraphNodeGetGraph(a, &unused), kInvalid);
  fill.elementSize = 3;
  EXPECT_STATUS(cuGraphAddMemsetNode(&node, graph, nullptr, 0, &fill, Context()), kInvalid);
  copy.WidthInBytes = 1 << 30;
  EXPECT_STATUS(cuGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy, Context()), kInvalid);

  CUgraphNode b = AddEmpty(graph, {a});
  CUgraphExec exec = nullptr;
  EXPECT_OK(cuGraphAddDependencies(graph, &b, &a, nullptr, 1));
  EXPECT_STATUS(cuGraphInstantiate(&exec, graph, 0), kInvalid);
}

TEST_F(DriverGraph, MemsetNodesClonesAndUpdates) {
  SKIP_ON_CPU_BACKEND();
  CUgraph graph = NewGraph();
  CUgraphNode node = AddFill(graph, 1);
  CUgraphExec exec = Instantiate(graph);
  EXPECT_OK(cuGraphUpload(exec, stream_));
  CUDA_MEMSET_NODE_PARAMS fill = Fill(2);
  EXPECT_OK(cuGraphMemsetNodeSetParams(node, &fill));
  EXPECT_EQ(Run(exec), All(1));
  fill = Fill(3);
  EXPECT_OK(cuGraphExecMemsetNodeSetParams(exec, node, &fill, Context()));
  EXPECT_EQ(Run(exec), All(3));

  EXPECT_OK(cuGraphClone(&graphs_.emplace_back(), graph));
  CUgraph clone = graphs_.back();
  CUgraphNode twin = nullptr;
  EXPECT_OK(cuGraphNodeFindInClone(&twin, node, clone));
  fill = {};
  EXPECT_OK(cuGraphMemsetNodeGetParams(twin, &fill));
  EXPECT_TRUE(twin != node && fill.value == 2 && fill.dst == DevicePointer(device_));
  CUgraphExecUpdateResultInfo info = {};
  EXPECT_OK(cuGraphExecUpdate(exec, clone, &info));
  EXPECT_EQ(Run(exec), All(2));

  CUgraph other = NewGraph();
  CUgraphNode empty = AddEmpty(other);
  EXPECT_STATUS(cuGraphExecUpdate(exec, other, &info), CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  EXPECT_TRUE(info.result == CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED &&
              info.errorNode == empty);
}

TEST_F(DriverGraph, ChildGraphs) {
  SKIP_ON_CPU_BACKEND();
  CUgraph child = NewGraph();
  AddFill(child, 4);
  CUgraph graph = NewGraph();
  CUgraphNode node = nullptr;
  EXPECT_OK(cuGraphAddChildGraphNode(&node, graph, nullptr, 0, child));
  CUgraph owned = nullptr;
  CUgraph again = nullptr;
  EXPECT_OK(cuGraphChildGraphNodeGetGraph(node, &owned));
  EXPECT_OK(cuGraphChildGraphNodeGetGraph(node, &again));
  EXPECT_TRUE(owned == again && owned != child && CountNodes(owned) == 1);
  CUgraphExec exec = Instantiate(graph);
  EXPECT_EQ(Run(exec), All(4));
  CUgraph other = NewGraph();
  AddFill(other, 5);
  EXPECT_OK(cuGraphExecChildGraphNodeSetParams(exec, node, other));
  EXPECT_EQ(Run(exec), All(5));
}

TEST_F(DriverGraph, CopiesAndHostNodesSeeTheBytesOfTheMoment) {
  SKIP_ON_CPU_BACKEND();
  CUgraph graph = NewGraph();
  CUDA_HOST_NODE_PARAMS host = {[](void* ints) {
                                  std::fill_n(static_cast<int*>(ints), kCount,
                                              *static_cast<int*>(ints) + 1);
                                },
                                in_};
  CUDA_MEMCPY3D copy = Upload(in_);
  CUgraphNode count = nullptr;
  CUgraphNode upload = nullptr;
  EXPECT_OK(cuGraphAddHostNode(&count, graph, nullptr, 0, &host));
  EXPECT_OK(cuGraphAddMemcpyNode(&upload, graph, &count, 1, &copy, Context()));
  CUgraphExec exec = Instantiate(graph);
  EXPECT_EQ(Run(exec), All(1));
  in_[0] = 10;
  EXPECT_EQ(Run(exec), All(11));

  host.userData = out_;
  copy = Upload(out_);
  EXPECT_OK(cuGraphExecHostNodeSetParams(exec, count, &host));
  EXPECT_OK(cuGraphExecMemcpyNodeSetParams(exec, upload, &copy, Context()));
  EXPECT_EQ(Run(exec), All(1));

  EXPECT_OK(cuGraphHostNodeSetParams(count, &host));
  EXPECT_OK(cuGraphMemcpyNodeSetParams(upload, &copy));
  CUDA_HOST_NODE_PARAMS kept = {};
  copy = CUDA_MEMCPY3D();
  EXPECT_OK(cuGraphHostNodeGetParams(count, &kept));
  EXPECT_OK(cuGraphMemcpyNodeGetParams(upload, &copy));
  EXPECT_TRUE(kept.fn == host.fn && kept.userData == out_);
  EXPECT_TRUE(copy.srcHost == out_ && copy.dstDevice == DevicePointer(device_) &&
              copy.WidthInBytes == kBytes);
  EXPECT_EQ(Run(Instantiate(graph)), All(2));
}

TEST_F(DriverGraph, EventNodes) {
  SKIP_ON_CPU_BACKEND();
  std::array<CUevent, 3> events = {};
  for (CUevent& event : events) EXPECT_OK(cudaEventCreate(&event));
  CUgraph graph = NewGraph();
  CUgraphNode wait = nullptr;
  CUgraphNode record = nullptr;
  EXPECT_OK(cuGraphAddEventWaitNode(&wait, graph, nullptr, 0, events[1]));
  EXPECT_OK(cuGraphAddEventRecordNode(&record, graph, &wait, 1, events[0]));
  EXPECT_OK(cuGraphEventWaitNodeSetEvent(wait, events[0]));
  EXPECT_OK(cuGraphEventRecordNodeSetEvent(record, events[1]));
  std::array<CUevent, 2> kept = {};
  EXPECT_OK(cuGraphEventWaitNodeGetEvent(wait, kept.data()));
  EXPECT_OK(cuGraphEventRecordNodeGetEvent(record, &kept[1]));
  EXPECT_TRUE(kept[0] == events[0] && kept[1] == events[1]);
  EXPECT_STATUS(cuGraphEventRecordNodeGetEvent(wait, kept.data()), kInvalid);

  // Only an event that has been recorded has a time.
  CUgraphExec exec = Instantiate(graph);
  EXPECT_OK(cuGraphExecEventWaitNodeSetEvent(exec, wait, events[1]));
  EXPECT_OK(cuGraphExecEventRecordNodeSetEvent(exec, record, events[2]));
  Run(exec);
  float time = 0;
  EXPECT_OK(cudaEventElapsedTime(&time, events[2], events[2]));
  EXPECT_STATUS(cudaEventElapsedTime(&time, events[1], events[1]), cudaErrorInvalidResourceHandle);
  cudaGetLastError();
  for (CUevent event : events) EXPECT_OK(cudaEventDestroy(event));
}

TEST_F(DriverGraph, KernelNodes) {
  SKIP_ON_CPU_BACKEND();
  CUmodule module = nullptr;
  CUDA_KERNEL_NODE_PARAMS launch = {};
  launch.gridDimX = launch.gridDimY = launch.gridDimZ = launch.blockDimY = launch.blockDimZ = 1;
  launch.blockDimX = kCount;
  EXPECT_OK(cuModuleLoadData(&module, test::kKernels));
  EXPECT_OK(cuModuleGetFunction(&launch.func, module, "add"));
  struct {
    int* values;
    int term;
  } packed = {device_, 1};
  std::array<void*, 2> table = {static_cast<void*>(&packed.values), &packed.term};
  size_t size = sizeof(int*) + sizeof(int);
  std::array<void*, 5> extra = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed,
                                CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
  CUgraph graph = NewGraph();
  CUgraphNode first = nullptr;
  CUgraphNode second = nullptr;
  launch.extra = extra.data();
  EXPECT_OK(cuGraphAddKernelNode(&first, graph, nullptr, 0, &launch));
  launch.extra = nullptr;
  launch.kernelParams = table.data();
  EXPECT_OK(cuGraphAddKernelNode(&second, graph, &first, 1, &launch));
  packed.term = 10;
  EXPECT_OK(cuGraphKernelNodeSetParams(second, &launch));
  CUgraphExec exec = Instantiate(graph);
  EXPECT_EQ(Run(exec), All(11));
  packed.term = 100;
  EXPECT_OK(cuGraphExecKernelNodeSetParams(exec, first, &launch));
  EXPECT_EQ(Run(exec), All(121));

  CUDA_KERNEL_NODE_PARAMS kept = {};
  EXPECT_OK(cuGraphKernelNodeGetParams(second, &kept));
  ASSERT_TRUE(kept.func == launch.func && kept.blockDimX == kCount && kept.kernelParams != nullptr);
  EXPECT_TRUE(*static_cast<int**>(kept.kernelParams[0]) == device_ &&
              *static_cast<int*>(kept.kernelParams[1]) == 10);
  EXPECT_OK(cuGraphKernelNodeSetParams(first, &launch));
  launch.blockDimX = 5000;
  EXPECT_STATUS(cuGraphKernelNodeSetParams(second, &launch), kInvalid);

  CUkernelNodeAttrValue value = {};
  value.cooperative = 1;
  EXPECT_OK(cuGraphKernelNodeSetAttribute(first, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value));
  value = {};
  EXPECT_OK(cuGraphKernelNodeCopyAttributes(second, first));
  EXPECT_OK(cuGraphKernelNodeGetAttribute(second, CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE, &value));
  EXPECT_EQ(value.cooperative, 1);
  EXPECT_OK(cuModuleUnload(module));
}

}  // namespace
}  // namespace gpuwire::conformance
