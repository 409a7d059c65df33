package jcuda.driver;

import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;

class Graphs {
  /** Swaps the calling thread's CUstreamCaptureMode with the one in the array. */
  public static int cuThreadExchangeStreamCaptureMode(int[] mode) {
    String function = "cuThreadExchangeStreamCaptureMode";
    Library.requireParameter(mode, "mode", function);
    return API.report(exchangeCaptureMode(function, mode.length == 0 ? 0 : mode[0], mode));
  }

  /** Gives a stream's CUstreamCaptureStatus and, if its capture is active, a number for that. */
  public static int cuStreamGetCaptureInfo(CUstream hStream, int[] captureStatus, long[] id) {
    long[] number = new long[1];
    Result result =
        streamGetCaptureInfo("cuStreamGetCaptureInfo", hStream, captureStatus, number, new long[1]);
    if (result.succeeded()
        && captureStatus[0] == CUstreamCaptureStatus.CU_STREAM_CAPTURE_STATUS_ACTIVE
        && id != null
        && id.length != 0) {
      id[0] = number[0];
    }
    return API.report(result);
  }

  /** Lists up to {@code numNodes[0]} nodes, or with a null array counts them. */
  public static int cuGraphGetNodes(CUgraph hGraph, CUgraphNode[] nodes, long[] numNodes) {
    return API.report(NodeLists.NODES.of("cuGraphGetNodes", hGraph, nodes, null, numNodes));
  }

  /** Like {@link #cuGraphGetNodes}, for the nodes that depend on none. */
  public static int cuGraphGetRootNodes(
      CUgraph hGraph, CUgraphNode[] rootNodes, long[] numRootNodes) {
    return API.report(
        NodeLists.ROOTS.of("cuGraphGetRootNodes", hGraph, rootNodes, null, numRootNodes));
  }

  /** Like {@link #cuGraphGetNodes}, for the two ends of each edge. */
  public static int cuGraphGetEdges(
      CUgraph hGraph, CUgraphNode[] from, CUgraphNode[] to, long[] numEdges) {
    return API.report(NodeLists.EDGES.of("cuGraphGetEdges", hGraph, from, to, numEdges));
  }

  /** Like {@link #cuGraphGetNodes}, for the nodes that one waits for. */
  public static int cuGraphNodeGetDependencies(
      CUgraphNode hNode, CUgraphNode[] dependencies, long[] numDependencies) {
    return API.report(
        NodeLists.DEPENDENCIES.of(
            "cuGraphNodeGetDependencies", hNode, dependencies, null, numDependencies));
  }

  /** Like {@link #cuGraphGetNodes}, for the nodes that wait for one. */
  public static int cuGraphNodeGetDependentNodes(
      CUgraphNode hNode, CUgraphNode[] dependentNodes, long[] numDependentNodes) {
    return API.report(
        NodeLists.DEPENDENTS.of(
            "cuGraphNodeGetDependentNodes", hNode, dependentNodes, null, numDependentNodes));
  }

  /** Makes each node of {@code to} wait for the one at the same index of {@code from}. */
  public static int cuGraphAddDependencies(
      CUgraph hGraph, CUgraphNode[] from, CUgraphNode[] to, long numDependencies) {
    return API.report(
        graphChangeEdges(
            "cuGraphAddDependencies",
            hGraph,
            from,
            to,
            null,
            numDependencies,
            /* removes= */ false));
  }

  /** Undoes {@link #cuGraphAddDependencies}. */
  public static int cuGraphRemoveDependencies(
      CUgraph hGraph, CUgraphNode[] from, CUgraphNode[] to, long numDependencies) {
    return API.report(
        graphChangeEdges(
            "cuGraphRemoveDependencies",
            hGraph,
            from,
            to,
            null,
            numDependencies,
            /* removes= */ true));
  }

  /** Makes a graph executable. C has a macro of this name. */
  public static int cuGraphInstantiate(CUgraphExec phGraphExec, CUgraph hGraph, long flags) {
    Library.requireParameter(phGraphExec, "phGraphExec", "cuGraphInstantiate");
    Library.requireParameter(hGraph, "hGraph", "cuGraphInstantiate");
    return cuGraphInstantiateWithFlags(phGraphExec, hGraph, flags);
  }

  /** Gives an executable graph the parameters of a graph with the same edges, or tells why not. */
  public static int cuGraphExecUpdate(
      CUgraphExec hGraphExec, CUgraph hGraph, CUgraphNode errorNode, int[] updateResult) {
    String function = "cuGraphExecUpdate";
    Result result = graphExecUpdate(function, hGraphExec, hGraph, updateResult, errorNode, null);
    boolean declined = result.succeeded() && updateResult[0] != 0;
    return API.report(
        declined
            ? Result.failure(function, CUresult.CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, "")
            : result);
  }

  /** Adds a node that launches a kernel. */
  public static int cuGraphAddKernelNode(
      CUgraphNode phGraphNode,
      CUgraph hGraph,
      CUgraphNode[] dependencies,
      long numDependencies,
      CUDA_KERNEL_NODE_PARAMS nodeParams) {
    return API.report(
        NodeTarget.added("cuGraphAddKernelNode", phGraphNode, hGraph, dependencies, numDependencies)
            .put(nodeParams));
  }

  /** Changes a node that launches a kernel. */
  public static int cuGraphKernelNodeSetParams(
      CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS nodeParams) {
    return API.report(NodeTarget.of("cuGraphKernelNodeSetParams", hNode).put(nodeParams));
  }

  /** Changes it in an executable graph only, from the next launch on. */
  public static int cuGraphExecKernelNodeSetParams(
      CUgraphExec hGraphExec, CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS nodeParams) {
    return API.report(
        NodeTarget.in("cuGraphExecKernelNodeSetParams", hGraphExec, hNode).put(nodeParams));
  }

  /** Gives the parameters of a node that launches a kernel. */
  public static int cuGraphKernelNodeGetParams(
      CUgraphNode hNode, CUDA_KERNEL_NODE_PARAMS nodeParams) {
    return API.report(NodeTarget.of("cuGraphKernelNodeGetParams", hNode).get(nodeParams));
  }

  /** Adds a node that copies. */
  public static int cuGraphAddMemcpyNode(
      CUgraphNode phGraphNode,
      CUgraph hGraph,
      CUgraphNode[] dependencies,
      long numDependencies,
      CUDA_MEMCPY3D nodeParams,
      CUcontext ctx) {
    return API.report(
        NodeTarget.added("cuGraphAddMemcpyNode", phGraphNode, hGraph, dependencies, numDependencies)
            .put(nodeParams, ctx));
  }

  /** Changes a node that copies. */
  public static int cuGraphMemcpyNodeSetParams(CUgraphNode hNode, CUDA_MEMCPY3D nodeParams) {
    return API.report(NodeTarget.of("cuGraphMemcpyNodeSetParams", hNode).put(nodeParams, null));
  }

  /** Changes it in an executable graph only, from the next launch on. */
  public static int cuGraphExecMemcpyNodeSetParams(
      CUgraphExec hGraphExec, CUgraphNode hNode, CUDA_MEMCPY3D nodeParams, CUcontext ctx) {
    return API.report(
        NodeTarget.in("cuGraphExecMemcpyNodeSetParams", hGraphExec, hNode).put(nodeParams, ctx));
  }

  /** Gives the parameters of a node that copies. */
  public static int cuGraphMemcpyNodeGetParams(CUgraphNode hNode, CUDA_MEMCPY3D nodeParams) {
    return API.report(NodeTarget.of("cuGraphMemcpyNodeGetParams", hNode).get(nodeParams));
  }

  /** Adds a node that calls Java code. */
  public static int cuGraphAddHostNode(
      CUgraphNode phGraphNode,
      CUgraph hGraph,
      CUgraphNode[] dependencies,
      long numDependencies,
      CUDA_HOST_NODE_PARAMS nodeParams) {
    return API.report(
        NodeTarget.added("cuGraphAddHostNode", phGraphNode, hGraph, dependencies, numDependencies)
            .put(nodeParams));
  }

  /** Changes a node that calls Java code. */
  public static int cuGraphHostNodeSetParams(CUgraphNode hNode, CUDA_HOST_NODE_PARAMS nodeParams) {
    return API.report(NodeTarget.of("cuGraphHostNodeSetParams", hNode).put(nodeParams));
  }

  /** Changes it in an executable graph only, from the next launch on. */
  public static int cuGraphExecHostNodeSetParams(
      CUgraphExec hGraphExec, CUgraphNode hNode, CUDA_HOST_NODE_PARAMS nodeParams) {
    return API.report(
        NodeTarget.in("cuGraphExecHostNodeSetParams", hGraphExec, hNode).put(nodeParams));
  }

  /** Gives the parameters of a node that calls Java code. */
  public static int cuGraphHostNodeGetParams(CUgraphNode hNode, CUDA_HOST_NODE_PARAMS nodeParams) {
    return API.report(NodeTarget.of("cuGraphHostNodeGetParams", hNode).get(nodeParams));
  }
}
