package io.gpuwire.parity;

import io.gpuwire.parity.Peer.CType;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import jcuda.Pointer;
import jcuda.cuComplex;
import jcuda.cuDoubleComplex;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.nvrtc.JNvrtc;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;
import jcuda.runtime.cudaPointerAttributes;
import jcuda.runtime.cudaResourceDesc;
import jcuda.runtime.cudaStreamAttrValue;

/** Where JCuda's declarations do not mirror C's. {@link Preparations} has the arguments' needs. */
final class Cases {
  static final List<Class<?>> LIBRARIES =
      List.of(
          JCuda.class,
          JCublas2.class,
          JCublas.class,
          JCudnn.class,
          JCudaDriver.class,
          JNvrtc.class);

  /** Methods that are not compared. */
  private static final List<String> EXCUSED =
      List.of(
          // Settings of the client, which send no request.
          "initialize|setLogLevel|setExceptionsEnabled",
          "cublasLoggerConfigure|cublas[GS]etLoggerCallback|cudnn[GS]etCallback",
          // The client keeps the last error.
          "cuda(Get|PeekAt)LastError",
          // Java's own: they print what cublasGetMatrix gives.
          "printVector|printMatrix",
          // Declared as unsupported in docs/coverage.md, so they send no request.
          "cudaGL.*|cudaGraphics.*|cuda.*Symbol.*|cudaBind.*|cudaUnbindTexture",
          "cudaGetTextureAlignmentOffset|cudaGet(Texture|Surface)Reference",
          "cudaConfigureCall|cudaSetupArgument|cudaFuncGetAttributes|cudaLaunch",
          "cudaProfilerInitialize");

  /** Methods that send no request, and whose results are compared. */
  private static final String LOCAL =
      "cudaCreateChannelDesc|cudaGetErrorName|cublasGetStatus(Name|String)|cudnnGetErrorString";

  /**
   * A C function. {@code adapter} turns the method's arguments into its, before and after a call.
   */
  record Counterpart(String name, List<CType> types, UnaryOperator<Object[]> adapter) {}

  private Cases() {}

  static boolean isExcused(Method method) {
    // C has no attention with its lengths on the host. SequencesTest has these two overloads.
    return EXCUSED.stream().anyMatch(method.getName()::matches)
        || Family.all().stream().anyMatch(family -> family.isExcused(method))
        || signature(method).matches(".*MultiHeadAttn.*(int\\[\\], ){4}.*");
  }

  static boolean isLocal(Method method) {
    return method.getName().matches(LOCAL)
        || Family.all().stream().anyMatch(family -> family.isLocal(method));
  }

  static String signature(Method method) {
    String name = method.getDeclaringClass().getSimpleName() + "." + method.getName();
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(Collectors.joining(", ", name + "(", ")"));
  }

  static Counterpart counterpart(Method method, Peer peer) {
    String name =
        method
            .getName()
            .replace("cudaThreadExit", "cudaDeviceReset")
            .replace("cudaThread", "cudaDevice")
            .replaceAll("^cublasGemm.*Ex$", "$0_inline")
            .replace("_new", "");
    if (method.getDeclaringClass() == JCublas2.class && !peer.signature(name + "_v2").isEmpty()) {
      name += "_v2";
    }
    for (String version : List.of("_v2", "_v3", "_v4")) {
      if (peer.signature(name).isEmpty() && !peer.signature(name + version).isEmpty()) {
        name += version;
      }
    }
    List<CType> types = peer.signature(name);
    if (types.isEmpty()) {
      throw new Mismatch("C++ has no " + name + ", so it needs a case or a reason in Cases.java");
    }
    return new Counterpart(name, types, a -> adapt(method, a, types.size() - 1));
  }

  /** Whether a member of JCuda's class stands for a member of the C struct. */
  static boolean hasCounterpart(Object struct, String field) {
    if (!Family.all().stream().allMatch(family -> family.hasCounterpart(struct, field))) {
      return false;
    } else if (struct instanceof cudaDeviceProp) {
      // CUDA 13 has these only as attributes.
      return !field.matches(
          "(memoryC|c)lockRate|deviceOverlap|kernelExecTimeoutEnabled|computeMode|maxTexture1DLinear"
              + "|singleToDoublePrecisionPerfRatio|cooperativeMultiDeviceLaunch");
    } else if (struct instanceof cudaPointerAttributes) {
      return !field.matches("memoryType|isManaged"); // They follow from the type.
    } else if (struct instanceof cudaResourceDesc union) {
      List<String> members = List.of("array_", "mipmap_", "linear_", "pitch2D_");
      return field.equals("resType") || field.startsWith(members.get(union.resType));
    }
    return !field.equals("reserved")
        || struct.getClass().getSimpleName().matches("(cudaI|CUi)pc.*");
  }

  private static Object[] adapt(Method method, Object[] a, int count) {
    for (Family family : Family.all()) {
      a = family.adapt(method, a);
    }
    return switch (method.getName()) {
      case "cudaMallocArray", "cudaMalloc3DArray" -> Arrays.copyOf(a, count); // No flags.
      case "cudaMemAdvise" -> new Object[] {a[0], a[1], a[2], location((int) a[3])};
      case "cudaMemPrefetchAsync" -> new Object[] {a[0], a[1], location((int) a[2]), 0, a[3]};
      case "cudaStreamGetAttribute", "cudaStreamSetAttribute" ->
          new Object[] {a[0], a[1], memberInUse((int) a[1], (cudaStreamAttrValue) a[2])};
      case "cublasSetVector", "cublasGetVector" -> withComplexArrayAsMemory(method, a, 1);
      case "cublasSetMatrix", "cublasGetMatrix" -> withComplexArrayAsMemory(method, a, 2);
      // JCuda 11 has an array for the lengths, which cuDNN 9 does without.
      case "cudnnRNNForward", "cudnnRNNBackwardData_v8", "cudnnRNNBackwardWeights_v8" ->
          Arrays.stream(a).map(argument -> argument instanceof int[] ? null : argument).toArray();
      case "cudnnBackendCreateDescriptor" -> a;
      default -> DnnAttributes.withDescriptorsAsPointers(a);
    };
  }

  /** A cudaMemLocation. */
  static int[] location(int device) {
    return new int[] {device == JCuda.cudaCpuDeviceId ? 2 : 1, device};
  }

  private static Object memberInUse(int attribute, cudaStreamAttrValue union) {
    if (union == null) {
      return null;
    }
    return attribute == 1 ? union.accessPolicyWindow : new Object[] {union.syncPolicy};
  }

  /** JCublas takes an array and an offset where C takes the element's size and a pointer. */
  private static Object[] withComplexArrayAsMemory(
      Method method, Object[] arguments, int sizeIndex) {
    List<Object> adapted = new ArrayList<>(Arrays.asList(arguments));
    for (int i = 0; i < arguments.length; i++) {
      if (method.getParameterTypes()[i].isArray()) {
        Object[] numbers = arguments[i] == null ? new Object[0] : (Object[]) arguments[i];
        ByteBuffer bytes = ByteBuffer.allocate(Samples.HOST_BYTES).order(ByteOrder.nativeOrder());
        for (Object number : numbers) {
          if (number instanceof cuComplex single) {
            bytes.putFloat(single.x).putFloat(single.y);
          } else {
            bytes.putDouble(((cuDoubleComplex) number).x).putDouble(((cuDoubleComplex) number).y);
          }
        }
        int size = method.getParameterTypes()[i] == cuComplex[].class ? 8 : 16;
        adapted.set(i, Pointer.to(bytes).withByteOffset((long) size * (int) adapted.remove(i + 1)));
        adapted.add(sizeIndex, size);
      }
    }
    return adapted.toArray();
  }
}
