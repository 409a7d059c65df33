package io.gpuwire.parity;

import java.lang.reflect.Method;
import jcuda.driver.CUkernelNodeAttrValue;

/** The driver's graphs and stream capture. */
final class DriverGraphs implements Family {
  /**
   * Their structs hold functions or unions, or a result decides the status. GraphsTest has them,
   * but for the two that are unsupported.
   */
  private static final String EXCUSED =
      "cuGraph(Add(Host|Kernel|Memcpy)Node|(Exec)?(Host|Kernel|Memcpy)Node[GS]etParams|ExecUpdate)"
          + "|cuGraphExecExternalSemaphores.*"
          + "|cuGraphInstantiate" // It is cuGraphInstantiateWithFlags.
          // Java sizes these lists by its arrays, and makes their elements.
          + "|cuGraph(Node)?Get(Nodes|RootNodes|Edges|Dependencies|DependentNodes)";

  @Override
  public boolean isExcused(Method method) {
    return method.getName().matches(EXCUSED);
  }

  @Override
  public Object[] adapt(Method method, Object[] a) {
    return switch (method.getName()) {
      case "cuGraphAddDependencies", "cuGraphRemoveDependencies" ->
          new Object[] {a[0], a[1], a[2], null, a[3]};
      case "cuStreamGetCaptureInfo" -> new Object[] {a[0], a[1], a[2], null, null, null, null};
      case "cuGraphKernelNodeGetAttribute", "cuGraphKernelNodeSetAttribute" ->
          new Object[] {a[0], a[1], memberInUse((int) a[1], (CUkernelNodeAttrValue) a[2])};
      default -> a;
    };
  }

  @Override
  public void prepare(Method method, Object[] a, Samples samples, Clients clients) {
    if (method.getName().matches("cuGraphKernelNode[GS]etAttribute")) {
      a[1] = samples.oneOf(1, 2);
    }
  }

  private static Object memberInUse(int attribute, CUkernelNodeAttrValue union) {
    if (union == null) {
      return null;
    }
    return attribute == 1 ? union.accessPolicyWindow : new Object[] {union.cooperative};
  }
}
