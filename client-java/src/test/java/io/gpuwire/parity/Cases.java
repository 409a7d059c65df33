package io.gpuwire.parity;

import io.gpuwire.parity.Peer.CType;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcudnn.JCudnn;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;

/** What does not follow from the declarations. */
final class Cases {
  static final List<Class<?>> LIBRARIES = List.of(JCuda.class, JCublas2.class, JCudnn.class);

  private static final List<String> EXCUSED =
      List.of(
          // Settings of the Java classes.
          "initialize|setLogLevel|setExceptionsEnabled",
          // The client knows the answer.
          "cuda(Get|PeekAt)LastError|cudaGetErrorName|cublasGetStatus(Name|String)|cudnnGetErrorString");

  /**
   * A C function. {@code adapter} turns the method's arguments into its, before and after a call.
   */
  record Counterpart(String name, List<CType> types, UnaryOperator<Object[]> adapter) {}

  private Cases() {}

  static boolean isExcused(Method method) {
    return EXCUSED.stream().anyMatch(method.getName()::matches);
  }

  static String signature(Method method) {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(
            Collectors.joining(
                ", ",
                method.getDeclaringClass().getSimpleName() + "." + method.getName() + "(",
                ")"));
  }

  static Counterpart counterpart(Method method, Peer peer) {
    String name = method.getName().replaceAll("^cublasGemm.*Ex$", "$0_inline").replace("_new", "");
    if (method.getDeclaringClass() == JCublas2.class && !peer.signature(name + "_v2").isEmpty()) {
      name += "_v2";
    }
    List<CType> types = peer.signature(name);
    if (types.isEmpty()) {
      throw new Mismatch(
          "the C++ client has no " + name + ", so it needs a case or a reason in Cases.java");
    }
    return new Counterpart(name, types, arguments -> arguments);
  }

  /** The values to pick from for the C enum with this mangled name. Null for 0 to 7. */
  static int[] enumerators(String type) {
    return type.endsWith("cublasComputeType_t") ? new int[] {64, 68, 70, 72, 77} : null;
  }

  static boolean hasCounterpart(Object struct, String field) {
    if (field.equals("reserved")) {
      return struct.getClass().getSimpleName().startsWith("cudaIpc");
    }
    // CUDA 13 has these as attributes, or not at all.
    return !(struct instanceof cudaDeviceProp
        && field.matches(
            "(memoryC|c)lockRate|deviceOverlap|kernelExecTimeoutEnabled|computeMode|maxTexture1DLinear"
                + "|singleToDoublePrecisionPerfRatio|cooperativeMultiDeviceLaunch"));
  }

  static void adjustStruct(Object struct, Samples samples) {}

  /** Puts in what a call needs to get as far as a request. Trials take turns in {@code variant}. */
  static void prepare(
      Method method, Object[] arguments, Samples samples, Clients clients, int variant) {
    // A result in an array cannot be on the device.
    if (variant == 1
        && arguments.length > 1
        && arguments[0] instanceof cublasHandle handle
        && !(arguments[arguments.length - 1] instanceof long[])) {
      clients.call(JCublas2.class, "cublasCreate", handle);
      clients.call(JCublas2.class, "cublasSetPointerMode", handle, 1);
    }
  }
}
