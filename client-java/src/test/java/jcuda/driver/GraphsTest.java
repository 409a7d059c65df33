package jcuda.driver;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.ok;
import static jcuda.driver.JCudaDriver.cuCtxGetCurrent;
import static jcuda.driver.JCudaDriver.cuGraphAddChildGraphNode;
import static jcuda.driver.JCudaDriver.cuGraphAddDependencies;
import static jcuda.driver.JCudaDriver.cuGraphAddEmptyNode;
import static jcuda.driver.JCudaDriver.cuGraphAddHostNode;
import static jcuda.driver.JCudaDriver.cuGraphAddKernelNode;
import static jcuda.driver.JCudaDriver.cuGraphAddMemcpyNode;
import static jcuda.driver.JCudaDriver.cuGraphChildGraphNodeGetGraph;
import static jcuda.driver.JCudaDriver.cuGraphCreate;
import static jcuda.driver.JCudaDriver.cuGraphDestroy;
import static jcuda.driver.JCudaDriver.cuGraphDestroyNode;
import static jcuda.driver.JCudaDriver.cuGraphExecDestroy;
import static jcuda.driver.JCudaDriver.cuGraphExecHostNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecKernelNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecMemcpyNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphExecUpdate;
import static jcuda.driver.JCudaDriver.cuGraphGetEdges;
import static jcuda.driver.JCudaDriver.cuGraphGetNodes;
import static jcuda.driver.JCudaDriver.cuGraphGetRootNodes;
import static jcuda.driver.JCudaDriver.cuGraphHostNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphHostNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphInstantiate;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphKernelNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphLaunch;
import static jcuda.driver.JCudaDriver.cuGraphMemcpyNodeGetParams;
import static jcuda.driver.JCudaDriver.cuGraphMemcpyNodeSetParams;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetDependencies;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetDependentNodes;
import static jcuda.driver.JCudaDriver.cuGraphNodeGetType;
import static jcuda.driver.JCudaDriver.cuGraphRemoveDependencies;
import static jcuda.driver.JCudaDriver.cuInit;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemAllocAsync;
import static jcuda.driver.JCudaDriver.cuMemFreeAsync;
import static jcuda.driver.JCudaDriver.cuModuleGetFunction;
import static jcuda.driver.JCudaDriver.cuModuleLoadData;
import static jcuda.driver.JCudaDriver.cuModuleUnload;
import static jcuda.driver.JCudaDriver.cuStreamBeginCapture;
import static jcuda.driver.JCudaDriver.cuStreamDestroy;
import static jcuda.driver.JCudaDriver.cuStreamEndCapture;
import static jcuda.driver.JCudaDriver.cuStreamGetCaptureInfo;
import static jcuda.driver.JCudaDriver.cuStreamSynchronize;
import static jcuda.driver.JCudaDriver.cuThreadExchangeStreamCaptureMode;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuwire.Session;
import io.gpuwire.testing.ChildJvm;
import io.gpuwire.testing.Device;
import io.gpuwire.testing.SessionFixture;
import io.gpuwire.testing.TestServer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.jcublas.JCublas2;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Graphs and stream capture, where Java differs from C or gpuwire from CUDA. */
class GraphsTest extends SessionFixture {
  private static final int INVALID = CUresult.CUDA_ERROR_INVALID_VALUE;
  private static final int DEAD = CUresult.CUDA_ERROR_INVALID_HANDLE;
  private static final int GLOBAL = CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
  private static final String PTX =
      """
      .version 8.0
      .target sm_75
      .address_size 64
      .visible .entry put(.param .u64 place, .param .f32 value) {
        .reg .u64 p;
        .reg .f32 v;
        ld.param.u64 p, [place];
        ld.param.f32 v, [value];
        st.f32 [p], v;
        ret;
      }
      """;

  private final CUgraph graph = new CUgraph();
  private final CUcontext context = new CUcontext();
  private CUstream stream;
  private Pointer device;

  @BeforeEach
  void open() {
    ok(cuInit(0));
    stream = new CUstream(Device.newStream());
    device = Device.upload(0);
    ok(cuCtxGetCurrent(context));
  }

  private void needGraphs() {
    assumeTrue(TestServer.BACKEND.equals("cuda"), "The CPU backend has no graphs.");
    ok(cuGraphCreate(graph, 0));
  }

  private static CUgraphNode empty(CUgraph in, CUgraphNode... after) {
    CUgraphNode node = new CUgraphNode();
    ok(cuGraphAddEmptyNode(node, in, after, after.length));
    return node;
  }

  private CUgraphExec instantiate() {
    CUgraphExec exec = new CUgraphExec();
    ok(cuGraphInstantiate(exec, graph, 0));
    return exec;
  }

  private float run(CUgraphExec exec) {
    ok(cuGraphLaunch(exec, stream));
    ok(cuStreamSynchronize(stream));
    return Device.download(device, 1)[0];
  }

  private static Pointer pinned() {
    Pointer memory = new Pointer();
    ok(JCuda.cudaMallocHost(memory, 64));
    memory.getByteBuffer().putFloat(0, 0).putFloat(8, 0);
    return memory;
  }

  private CUDA_MEMCPY3D upload(Pointer host) {
    CUDA_MEMCPY3D copy = new CUDA_MEMCPY3D();
    copy.srcMemoryType = CUmemorytype.CU_MEMORYTYPE_HOST;
    copy.srcHost = host;
    copy.dstMemoryType = CUmemorytype.CU_MEMORYTYPE_DEVICE;
    PointerAccess.setAddress(copy.dstDevice, PointerAccess.address(device));
    copy.WidthInBytes = 4;
    copy.Height = 1;
    copy.Depth = 1;
    return copy;
  }

  @Test
  void noStreamCapturesAtFirstAndTheCpuBackendHasNoGraphs() {
    int[] status = {9};
    ok(cuStreamGetCaptureInfo(stream, status, new long[1]));
    assertEquals(CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_NONE, status[0]);
    int[] mode = {CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED};
    ok(cuThreadExchangeStreamCaptureMode(mode));
    assertEquals(GLOBAL, mode[0]);
    if (TestServer.BACKEND.equals("cpu")) {
      int lacking = CUresult.CUDA_ERROR_NOT_SUPPORTED;
      assertFails(lacking, "cpu backend", cuGraphCreate(graph, 0));
      assertFails(lacking, "cpu backend", cuStreamBeginCapture(stream, GLOBAL));
      ok(JCuda.cudaMemset(device, 0, 4));
      assertEquals(0, waitsDuring(() -> ok(JCuda.cudaMemset(device, 0, 4))));
    }
  }

  @Test
  void theExampleChecksItself() throws IOException {
    needGraphs();
    try (ChildJvm example =
        new ChildJvm(Map.of("GPUWIRE_SERVER", server.address()), "CapturedGraph")) {
      assertContains("100 launches", example.awaitExit(0));
    }
  }

  @Test
  void listsHaveStableIdsThatEndWithTheirNodes() {
    needGraphs();
    CUgraphNode a = empty(graph);
    CUgraphNode b = empty(graph, a);
    CUgraphNode[] nodes = new CUgraphNode[3];
    CUgraphNode[] targets = new CUgraphNode[3];
    long[] count = {3};
    ok(cuGraphGetNodes(graph, nodes, count));
    assertArrayEquals(new CUgraphNode[] {a, b, null}, nodes);
    ok(cuGraphGetEdges(graph, nodes, targets, count));
    assertEquals(List.of(1L, a, b), List.of(count[0], nodes[0], targets[0]));
    ok(cuGraphRemoveDependencies(graph, nodes, targets, 1));
    ok(cuGraphAddDependencies(graph, targets, nodes, 1));
    ok(cuGraphGetRootNodes(graph, nodes, count));
    ok(cuGraphNodeGetDependentNodes(b, targets, count));
    assertEquals(List.of(b, a), List.of(nodes[0], targets[0]));
    ok(cuGraphNodeGetDependencies(b, null, count));
    assertEquals(0, count[0]);
    assertFails(INVALID, "shorter", cuGraphGetNodes(graph, nodes, new long[] {4}));

    CUgraph parent = new CUgraph();
    CUgraph child = new CUgraph();
    CUgraphNode owner = new CUgraphNode();
    ok(cuGraphCreate(parent, 0));
    assertFails(INVALID, "own child", cuGraphAddChildGraphNode(owner, graph, null, 0, graph));
    ok(cuGraphAddChildGraphNode(owner, parent, null, 0, graph));
    ok(cuGraphChildGraphNodeGetGraph(owner, child));
    CUgraphNode inner = empty(child);
    assertEquals(INVALID, cuGraphDestroy(child));
    ok(cuGraphDestroyNode(owner));
    ok(cuGraphDestroyNode(a));
    ok(cuGraphNodeGetType(empty(graph), new int[1]));
    assertEquals(DEAD, cuGraphNodeGetType(a, new int[1]));
    ok(cuGraphDestroy(graph));
    for (CUgraphNode dead : List.of(b, owner, inner)) {
      assertEquals(DEAD, cuGraphNodeGetType(dead, new int[1]));
    }
  }

  @Test
  void hostNodesAndCopiesUseTheProgramsObjects() {
    needGraphs();
    Pointer host = pinned();
    CUDA_HOST_NODE_PARAMS call = new CUDA_HOST_NODE_PARAMS();
    call.fn = value -> host.getByteBuffer().putFloat(0, (Float) value).putFloat(8, -(Float) value);
    call.userData = 1f;
    CUgraphNode[] writer = {new CUgraphNode()};
    CUgraphNode copier = new CUgraphNode();
    ok(cuGraphAddHostNode(writer[0], graph, null, 0, call));
    ok(cuGraphAddMemcpyNode(copier, graph, writer, 1, upload(host), context));
    CUgraphExec exec = instantiate();
    assertEquals(1, run(exec));
    call.userData = 2f;
    ok(cuGraphExecHostNodeSetParams(exec, writer[0], call));
    ok(cuGraphExecMemcpyNodeSetParams(exec, copier, upload(host.withByteOffset(8)), context));
    assertEquals(-2, run(exec));

    call.userData = 3f;
    ok(cuGraphHostNodeSetParams(writer[0], call));
    ok(cuGraphMemcpyNodeSetParams(copier, upload(host.withByteOffset(8))));
    CUDA_HOST_NODE_PARAMS keptCall = new CUDA_HOST_NODE_PARAMS();
    CUDA_MEMCPY3D keptCopy = new CUDA_MEMCPY3D();
    ok(cuGraphHostNodeGetParams(writer[0], keptCall));
    ok(cuGraphMemcpyNodeGetParams(copier, keptCopy));
    assertEquals(List.of(call.fn, 3f), List.of(keptCall.fn, keptCall.userData));
    assertEquals(upload(host.withByteOffset(8)).toString(), keptCopy.toString());
    int[] result = {9};
    ok(cuGraphExecUpdate(exec, graph, new CUgraphNode(), result));
    assertEquals(-3, run(exec));
    empty(graph);
    assertEquals(
        CUresult.CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE,
        cuGraphExecUpdate(exec, graph, new CUgraphNode(), result));
    assertEquals(CUgraphExecUpdateResult.CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED, result[0]);
  }

  @Test
  void kernelNodesOutliveTheirModuleAndLaunchesDoNotWait() {
    needGraphs();
    CUmodule module = new CUmodule();
    CUDA_KERNEL_NODE_PARAMS k = new CUDA_KERNEL_NODE_PARAMS();
    ok(cuModuleLoadData(module, PTX));
    ok(cuModuleGetFunction(k.func, module, "put"));
    k.gridDimX = k.gridDimY = k.gridDimZ = k.blockDimX = k.blockDimY = k.blockDimZ = 1;
    float[] value = {1};
    k.kernelParams = Pointer.to(Pointer.to(device), Pointer.to(value));
    CUgraphNode node = new CUgraphNode();
    ok(cuGraphAddKernelNode(node, graph, null, 0, k));
    value[0] = 2;
    ok(cuGraphKernelNodeSetParams(node, k));
    CUgraphExec exec = instantiate();
    CUDA_KERNEL_NODE_PARAMS kept = new CUDA_KERNEL_NODE_PARAMS();
    ok(cuGraphKernelNodeGetParams(node, kept));
    value[0] = 3;
    ok(cuGraphExecKernelNodeSetParams(exec, node, k));
    assertEquals(3, run(exec));
    ok(cuGraphExecKernelNodeSetParams(exec, node, kept));
    ok(cuModuleUnload(module));
    ok(cuGraphDestroy(graph));
    assertEquals(
        0,
        waitsDuring(() -> IntStream.range(0, 100).forEach(i -> ok(cuGraphLaunch(exec, stream)))));
    assertEquals(2, run(exec));
  }

  @Test
  void onlyLiveMemoryOfTheSessionReachesANode() {
    needGraphs();
    CUgraphNode node = new CUgraphNode();
    Pointer array = Pointer.to(new float[1]);
    assertFails(
        CUresult.CUDA_ERROR_NOT_SUPPORTED,
        "pinned",
        cuGraphAddMemcpyNode(node, graph, null, 0, upload(array), context));
    Pointer stray = new Pointer().withByteOffset(1 << 22);
    assertFails(INVALID, "src", cuGraphAddMemcpyNode(node, graph, null, 0, upload(stray), context));
    Pointer host = pinned();
    ok(cuGraphAddMemcpyNode(node, graph, null, 0, upload(host), context));
    CUgraphExec exec = instantiate();
    ok(JCuda.cudaFreeHost(host));
    assertFails(INVALID, "freed", cuGraphLaunch(exec, stream));
    assertFails(INVALID, "freed", cuGraphInstantiate(new CUgraphExec(), graph, 0));

    ok(cuStreamBeginCapture(stream, GLOBAL));
    assertFails(
        CUresult.CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
        "pinned",
        JCuda.cudaMemcpyAsync(
            device, array, 4, cudaMemcpyKind.cudaMemcpyHostToDevice, new cudaStream_t(stream)));
    assertEquals(
        CUresult.CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, cuStreamEndCapture(stream, new CUgraph()));
  }

  @Test
  void aGraphEndsWithTheContextOfItsNodesAndACaptureWithItsStream() {
    needGraphs();
    ok(JCublas2.cublasSetStream(Device.newBlas(), new cudaStream_t(stream)));
    ok(cuStreamBeginCapture(stream, GLOBAL));
    ok(cuStreamDestroy(stream));
    ok(cuGraphAddMemcpyNode(new CUgraphNode(), graph, null, 0, upload(pinned()), context));
    CUgraphExec exec = instantiate();
    ok(JCuda.cudaDeviceReset());
    assertEquals(DEAD, cuGraphLaunch(exec, null));
    ok(JCuda.cudaDeviceSynchronize());
    assertFails(
        CUresult.CUDA_ERROR_CONTEXT_IS_DESTROYED,
        "graph's nodes",
        cuGraphInstantiate(exec, graph, 0));
    ok(cuGraphDestroy(graph));
    ok(JCuda.cudaDeviceSynchronize());
  }

  @Test
  void whatAGraphAllocatesCountsUntilItIsDestroyed() {
    needGraphs();
    try (TestServer limited = new TestServer("127.0.0.1:0", "--session_memory_limit=64MiB");
        Session own = new Session(limited.options())) {
      ok(
          within(
              own,
              () -> {
                long most = 40 << 20;
                CUstream captured = new CUstream(Device.newStream());
                CUdeviceptr memory = new CUdeviceptr();
                ok(cuStreamBeginCapture(captured, GLOBAL));
                ok(cuMemAllocAsync(memory, most, captured));
                ok(cuMemFreeAsync(memory, captured));
                ok(cuStreamEndCapture(captured, graph));
                CUgraphExec exec = instantiate();
                ok(cuGraphDestroy(graph));
                assertEquals(CUresult.CUDA_ERROR_OUT_OF_MEMORY, cuMemAlloc(memory, most));
                ok(cuGraphExecDestroy(exec));
                return cuMemAlloc(memory, most);
              }));
    }
  }
}
