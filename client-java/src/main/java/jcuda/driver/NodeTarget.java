package jcuda.driver;

import static io.gpuwire.internal.Library.requireParameter;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_ARRAY;
import static jcuda.driver.CUmemorytype.CU_MEMORYTYPE_HOST;

import io.gpuwire.internal.GraphCalls;
import io.gpuwire.internal.HostCalls;
import io.gpuwire.internal.KernelParameters;
import io.gpuwire.internal.Result;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** Whose parameters a method is about: a new node's, a node's, or those in an executable graph. */
final class NodeTarget {
  private final String function;

  /** As NodeAction. */
  private final int action;

  private CUgraphNode added;
  private CUgraph graph;
  private CUgraphNode[] dependencies;
  private long count;
  private CUgraphExec exec;
  private CUgraphNode node;

  private NodeTarget(String function, int action) {
    this.function = function;
    this.action = action;
  }

  static NodeTarget added(
      String function, CUgraphNode added, CUgraph graph, CUgraphNode[] dependencies, long count) {
    NodeTarget target = new NodeTarget(function, 1);
    target.added = target.required(added, "phGraphNode");
    target.graph = target.required(graph, "hGraph");
    target.dependencies = dependencies;
    target.count = count;
    return target;
  }

  static NodeTarget of(String function, CUgraphNode node) {
    NodeTarget target = new NodeTarget(function, 2);
    target.node = target.required(node, "hNode");
    return target;
  }

  static NodeTarget in(String function, CUgraphExec exec, CUgraphNode node) {
    NodeTarget target = new NodeTarget(function, 3);
    target.exec = target.required(exec, "hGraphExec");
    target.node = target.required(node, "hNode");
    return target;
  }

  Result put(CUDA_HOST_NODE_PARAMS host) {
    CUhostFn fn = required(host, "nodeParams").fn;
    if (fn == null) {
      return Result.failure(function, CUresult.CUDA_ERROR_INVALID_VALUE, "fn is null");
    }
    return GraphCalls.withFunction(
        function,
        fn,
        host.userData,
        number ->
            JCudaDriver.graphPutHostNode(
                function, action, added, graph, dependencies, count, exec, node, number));
  }

  Result put(CUDA_MEMCPY3D c, CUcontext context) {
    Pointer from = side(required(c, "nodeParams").srcMemoryType, c.srcHost, c.srcDevice);
    Pointer to = side(c.dstMemoryType, c.dstHost, c.dstDevice);
    if (isPageable(from) || isPageable(to)) {
      return Result.failure(
          function,
          CUresult.CUDA_ERROR_NOT_SUPPORTED,
          "a graph can copy host memory only if it is pinned");
    }
    return JCudaDriver.graphPutMemcpyNode(
        function,
        action,
        added,
        graph,
        dependencies,
        count,
        exec,
        node,
        c,
        from,
        c.srcMemoryType == CU_MEMORYTYPE_ARRAY ? c.srcArray : null,
        to,
        c.dstMemoryType == CU_MEMORYTYPE_ARRAY ? c.dstArray : null,
        context);
  }

  Result put(CUDA_KERNEL_NODE_PARAMS k) {
    if (PointerAccess.address(required(k, "nodeParams").func) == 0) {
      return Result.failure(function, CUresult.CUDA_ERROR_INVALID_VALUE, "func is null");
    }
    return KernelParameters.with(
        function,
        k.func,
        k.kernelParams,
        k.extra,
        p ->
            JCudaDriver.graphPutKernelNode(
                function,
                action,
                added,
                graph,
                dependencies,
                count,
                exec,
                node,
                k.func,
                k,
                p.table,
                p.table.length,
                p.packed,
                p.packed.length));
  }

  Result get(CUDA_HOST_NODE_PARAMS host) {
    requireParameter(host, "nodeParams", function);
    long[] number = new long[1];
    Result result = JCudaDriver.graphGetHostNode(function, node, number);
    return result.succeeded() ? GraphCalls.storeFunction(function, number[0], host) : result;
  }

  Result get(CUDA_MEMCPY3D c) {
    requireParameter(c, "nodeParams", function);
    long[] from = new long[1];
    long[] to = new long[1];
    CUarray fromArray = new CUarray();
    CUarray toArray = new CUarray();
    Result result = JCudaDriver.graphGetMemcpyNode(function, node, c, from, fromArray, to, toArray);
    if (result.succeeded()) {
      c.srcHost = GraphCalls.hostPointer(c.srcMemoryType == CU_MEMORYTYPE_HOST ? from[0] : 0);
      c.dstHost = GraphCalls.hostPointer(c.dstMemoryType == CU_MEMORYTYPE_HOST ? to[0] : 0);
      c.srcDevice = devicePointer(c.srcMemoryType, from[0]);
      c.dstDevice = devicePointer(c.dstMemoryType, to[0]);
      c.srcArray = fromArray;
      c.dstArray = toArray;
    }
    return result;
  }

  Result get(CUDA_KERNEL_NODE_PARAMS k) {
    CUfunction kernel = new CUfunction();
    Result result =
        JCudaDriver.graphGetKernelNode(function, node, kernel, required(k, "nodeParams"));
    if (!result.succeeded()) {
      return result;
    }
    k.func = kernel;
    k.kernelParams = null;
    k.extra = null;
    return PointerAccess.address(kernel) == 0
        ? result
        : GraphCalls.storeParameters(function, result.returned(), k);
  }

  private <T> T required(T value, String name) {
    requireParameter(value, name, function);
    return value;
  }

  private static Pointer side(int type, Pointer host, CUdeviceptr device) {
    return switch (type) {
      case CU_MEMORYTYPE_HOST -> host;
      case CU_MEMORYTYPE_ARRAY -> null;
      default -> device;
    };
  }

  private static boolean isPageable(Pointer side) {
    return PointerAccess.isHost(side) && HostCalls.deviceAddress(side) == 0;
  }

  private static CUdeviceptr devicePointer(int type, long address) {
    CUdeviceptr pointer = new CUdeviceptr();
    PointerAccess.setAddress(pointer, type == CU_MEMORYTYPE_HOST ? 0 : address);
    return pointer;
  }
}
