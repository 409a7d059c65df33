package jcuda.driver;

import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import jcuda.NativePointerObject;
import jcuda.PointerAccess;

/** The lists of nodes that a graph or a node has, with their numbers in GraphListing. */
enum NodeLists {
  NODES(1),
  ROOTS(2),
  EDGES(3),
  DEPENDENCIES(4),
  DEPENDENTS(5);

  private final int number;

  NodeLists(int number) {
    this.number = number;
  }

  Result of(
      String function,
      NativePointerObject owner,
      CUgraphNode[] nodes,
      CUgraphNode[] targets,
      long[] count) {
    Library.requireParameter(owner, number > EDGES.number ? "hNode" : "hGraph", function);
    Library.requireParameter(count, "count", function);
    long capacity = nodes == null || count.length == 0 ? 0 : count[0];
    if (lacksRoom(nodes, capacity)
        || lacksRoom(targets, capacity)
        || (this == EDGES && (nodes == null) != (targets == null))) {
      return Result.failure(
          function,
          CUresult.CUDA_ERROR_INVALID_VALUE,
          "an array is shorter than the count, or only one is null");
    }
    long[] ids = new long[(int) capacity];
    long[] targetIds = new long[(int) capacity];
    Result result =
        JCudaDriver.graphList(
            function,
            number,
            owner instanceof CUgraph graph ? graph : null,
            owner instanceof CUgraphNode node ? node : null,
            nodes != null,
            capacity,
            /* withEdgeData= */ false,
            count,
            ids,
            targetIds,
            null);
    if (result.succeeded()) {
      store(ids, nodes);
      store(targetIds, targets);
    }
    return result;
  }

  private static boolean lacksRoom(CUgraphNode[] array, long capacity) {
    return array != null && (capacity < 0 || capacity > array.length);
  }

  /** An element that is there takes the id. Those beyond the list become null handles. */
  private static void store(long[] ids, CUgraphNode[] nodes) {
    for (int i = 0; nodes != null && i < ids.length; i++) {
      if (nodes[i] == null && ids[i] != 0) {
        nodes[i] = new CUgraphNode();
      }
      if (nodes[i] != null) {
        PointerAccess.setAddress(nodes[i], ids[i]);
      }
    }
  }
}
