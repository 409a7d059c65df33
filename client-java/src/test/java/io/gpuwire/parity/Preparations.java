package io.gpuwire.parity;

import java.lang.reflect.Method;
import jcuda.Pointer;
import jcuda.jcublas.JCublas;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaMemcpy3DPeerParms;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaPos;
import jcuda.runtime.cudaResourceDesc;

/** What calls need, beyond random arguments, to get as far as a request. */
final class Preparations {
  private Preparations() {}

  /** The values to pick from for the C enum with this mangled name. Null for 0 to 7. */
  static int[] enumerators(String type) {
    return type.endsWith("cublasComputeType_t") ? new int[] {64, 68, 70, 72, 77} : null;
  }

  static void adjustStruct(Object struct, Samples samples) {
    Family.all().forEach(family -> family.adjustStruct(struct, samples));
    if (struct instanceof cudaResourceDesc desc) {
      desc.resType = samples.oneOf(0, 1, 2, 3);
    } else if (struct instanceof cudaMemcpy3DParms p) {
      p.kind = samples.oneOf(0, 1, 2, 3, 4);
      p.srcArray = fitSide(p.srcArray, p.srcPos, p.srcPtr, samples);
      p.dstArray = fitSide(p.dstArray, p.dstPos, p.dstPtr, samples);
      p.extent = smallBox(samples);
    } else if (struct instanceof cudaMemcpy3DPeerParms p) {
      p.srcArray = fitSide(p.srcArray, p.srcPos, p.srcPtr, samples);
      p.dstArray = fitSide(p.dstArray, p.dstPos, p.dstPtr, samples);
      p.extent = smallBox(samples);
    }
  }

  /**
   * A pointer that this puts in stays on its side. Trials take turns in {@code variant}, which is 0
   * or 1.
   */
  static void prepare(Method method, Object[] a, Samples samples, Clients clients, int variant) {
    Family.all().forEach(family -> family.prepare(method, a, samples, clients));
    if (method.getDeclaringClass() == JCuda.class) {
      prepareRuntime(method.getName(), a, samples, clients);
    } else if (method.getName().matches(DnnAttributes.METHODS)) {
      DnnAttributes.prepare(method.getName(), a, samples);
    } else if (method.getDeclaringClass() == JCublas.class) {
      // Only these two show the implicit handle being made.
      boolean opens = method.getName().matches("cublasInit|cublasGetError");
      clients.call(JCublas.class, opens ? "cublasShutdown" : "cublasInit");
    } else if (method.getName().matches("cudnn(CTCLoss|GetCTCLossWorkspaceSize)")) {
      a[3] = samples.random.ints(2000, 1, 99).toArray(); // Room for the sum of the labels' lengths.
    } else if (method.getName().equals("cudnnSetSeqDataDescriptor") && variant == 1) {
      a[2] = 4; // With any other rank, the dimensions do not travel.
    } else if (variant == 1 && a.length > 1 && a[0] instanceof cublasHandle handle) {
      // A result in an array cannot be on the device.
      clients.call(JCublas2.class, "cublasCreate", handle);
      clients.call(
          JCublas2.class,
          "cublasSetPointerMode",
          handle,
          a[a.length - 1] instanceof long[] ? 0 : 1);
    }
  }

  private static void prepareRuntime(String name, Object[] a, Samples samples, Clients clients) {
    switch (name) {
      case "cudaFreeHost" -> a[0] = pinned(clients);
      case "cudaHostGetDevicePointer" -> {
        a[1] = pinned(clients).withByteOffset(samples.oneOf(0, 8, 40));
        a[2] = 0;
      }
      case "cudaHostRegister" -> a[0] = clients.newDirectMemory();
      case "cudaHostUnregister" -> {
        a[0] = clients.newDirectMemory();
        clients.call(JCuda.class, "cudaHostRegister", a[0], 16L, 0);
      }
      // Only then does Java have a buffer, and so share the memory as C++ always does.
      case "cudaMallocManaged" -> a[2] = JCuda.cudaMemAttachHost;
      case "cudaDeviceGetPCIBusId" -> a[1] = samples.oneOf(25, 32, 99);
      case "cudaStreamAddCallback" -> a[3] = 0;
      case "cudaStreamGetAttribute", "cudaStreamSetAttribute" -> a[1] = samples.oneOf(1, 3);
      // These send any address, and Java's own memory has none.
      case "cudaIpcGetMemHandle", "cudaPointerGetAttributes" -> a[1] = samples.device();
      case "cudaMemAdvise", "cudaMemPrefetchAsync" -> {
        a[0] = samples.device();
        a[name.equals("cudaMemAdvise") ? 3 : 2] = samples.oneOf(JCuda.cudaCpuDeviceId, 0, 31);
      }
      case "cudaMemRangeGetAttribute" -> {
        a[1] = 4L * samples.oneOf(7, 8, 9);
        a[3] = samples.device();
      }
      case "cudaMemRangeGetAttributes" -> {
        a[0] = new Pointer[] {samples.host(), samples.host()};
        a[1] = new long[] {28, 32};
        a[3] = 2L;
        a[4] = samples.device();
      }
      default -> {}
    }
  }

  static Pointer pinned(Clients clients) {
    Pointer pointer = new Pointer();
    clients.call(JCuda.class, "cudaMallocHost", pointer, 64L);
    return pointer;
  }

  private static cudaExtent smallBox(Samples samples) {
    return new cudaExtent(samples.oneOf(8, 9, 10), samples.oneOf(5, 6, 7), samples.oneOf(2, 3, 4));
  }

  /** Makes a side of a 3D copy an array, device memory or host memory, with room for the box. */
  private static cudaArray fitSide(
      cudaArray array, cudaPos corner, cudaPitchedPtr memory, Samples samples) {
    corner.x = samples.oneOf(1, 2, 3);
    corner.y %= 5;
    corner.z %= 6;
    memory.pitch = 80 + memory.pitch % 30;
    memory.ysize = 12 + memory.ysize % 4;
    int place = samples.oneOf(0, 1, 2);
    memory.ptr = place == 0 ? new Pointer() : place == 1 ? samples.device() : samples.host();
    return place == 0 ? array : new cudaArray();
  }
}
