package jcuda.driver;

import io.gpuwire.internal.Result;
import java.util.List;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.RuntimeAccess;
import jcuda.runtime.cudaArray;
import jcuda.runtime.cudaExtent;
import jcuda.runtime.cudaMemcpy3DParms;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaPitchedPtr;
import jcuda.runtime.cudaPos;
import jcuda.runtime.cudaStream_t;

/** The driver's 2D, 3D and array copies in the runtime's terms. A copy without a stream blocks. */
final class DriverCopy {
  /** Its CUmemorytype says which of the next three counts. */
  record Side(
      int type,
      Pointer host,
      Pointer device,
      CUarray array,
      cudaPos corner,
      long pitch,
      long rows) {
    boolean isArray() {
      return type == CUmemorytype.CU_MEMORYTYPE_ARRAY;
    }

    cudaArray runtimeArray() {
      return isArray() ? new cudaArray(array) : null;
    }

    cudaPitchedPtr memory() {
      cudaPitchedPtr memory = new cudaPitchedPtr();
      if (!isArray()) {
        memory.ptr = type == CUmemorytype.CU_MEMORYTYPE_HOST ? host : device;
        memory.pitch = pitch;
        memory.ysize = rows;
      }
      return memory;
    }
  }

  private DriverCopy() {}

  static Side host(Pointer host) {
    return new Side(CUmemorytype.CU_MEMORYTYPE_HOST, host, null, null, null, 0, 0);
  }

  static Side device(Pointer device) {
    return new Side(CUmemorytype.CU_MEMORYTYPE_DEVICE, null, device, null, null, 0, 0);
  }

  static Side array(CUarray array, long offset) {
    return new Side(
        CUmemorytype.CU_MEMORYTYPE_ARRAY, null, null, array, new cudaPos(offset, 0, 0), 0, 0);
  }

  static Result row(String function, Side to, Side from, long count, cudaStream_t stream) {
    return send(function, to, from, new cudaExtent(count, 1, 1), null, stream);
  }

  static Result rectangle(String function, CUDA_MEMCPY2D c, cudaStream_t stream) {
    return send(
        function,
        new Side(
            c.dstMemoryType,
            c.dstHost,
            c.dstDevice,
            c.dstArray,
            new cudaPos(c.dstXInBytes, c.dstY, 0),
            c.dstPitch,
            0),
        new Side(
            c.srcMemoryType,
            c.srcHost,
            c.srcDevice,
            c.srcArray,
            new cudaPos(c.srcXInBytes, c.srcY, 0),
            c.srcPitch,
            0),
        new cudaExtent(c.WidthInBytes, c.Height, 1),
        null,
        stream);
  }

  static Result box(String function, CUDA_MEMCPY3D c, cudaStream_t stream) {
    return send(
        function,
        new Side(
            c.dstMemoryType,
            c.dstHost,
            c.dstDevice,
            c.dstArray,
            new cudaPos(c.dstXInBytes, c.dstY, c.dstZ),
            c.dstPitch,
            c.dstHeight),
        new Side(
            c.srcMemoryType,
            c.srcHost,
            c.srcDevice,
            c.srcArray,
            new cudaPos(c.srcXInBytes, c.srcY, c.srcZ),
            c.srcPitch,
            c.srcHeight),
        new cudaExtent(c.WidthInBytes, c.Height, c.Depth),
        null,
        stream);
  }

  static Result box(String function, CUDA_MEMCPY3D_PEER c, cudaStream_t stream) {
    int[] to = new int[1];
    int[] from = new int[1];
    Result found =
        JCudaDriver.getDevicesOfContexts(
            function,
            to,
            from,
            c.dstContext == null ? new CUcontext() : c.dstContext,
            c.srcContext == null ? new CUcontext() : c.srcContext);
    if (!found.succeeded()) {
      return found;
    }
    return send(
        function,
        new Side(
            c.dstMemoryType,
            c.dstHost,
            c.dstDevice,
            c.dstArray,
            new cudaPos(c.dstXInBytes, c.dstY, c.dstZ),
            c.dstPitch,
            c.dstHeight),
        new Side(
            c.srcMemoryType,
            c.srcHost,
            c.srcDevice,
            c.srcArray,
            new cudaPos(c.srcXInBytes, c.srcY, c.srcZ),
            c.srcPitch,
            c.srcHeight),
        new cudaExtent(c.WidthInBytes, c.Height, c.Depth),
        new int[] {to[0], from[0]},
        stream);
  }

  private static Result send(
      String function, Side to, Side from, cudaExtent box, int[] devices, cudaStream_t stream) {
    if (box.width == 0 || box.height == 0 || box.depth == 0) {
      return Result.SUCCESS;
    }
    for (Side side : List.of(to, from)) {
      if (side.type < CUmemorytype.CU_MEMORYTYPE_HOST
          || side.type > CUmemorytype.CU_MEMORYTYPE_UNIFIED
          || (side.isArray() && PointerAccess.address(side.array) == 0)) {
        return Result.failure(
            function,
            CUresult.CUDA_ERROR_INVALID_VALUE,
            "a memory type is no CUmemorytype, or an array is null");
      }
    }
    cudaMemcpy3DParms p = new cudaMemcpy3DParms();
    p.dstArray = to.runtimeArray();
    p.dstPos = to.corner;
    p.dstPtr = to.memory();
    p.srcArray = from.runtimeArray();
    p.srcPos = from.corner;
    p.srcPtr = from.memory();
    p.extent = box;
    boolean fromDevice = from.type == CUmemorytype.CU_MEMORYTYPE_DEVICE;
    if (to.type == CUmemorytype.CU_MEMORYTYPE_DEVICE) {
      p.kind =
          fromDevice
              ? cudaMemcpyKind.cudaMemcpyDeviceToDevice
              : cudaMemcpyKind.cudaMemcpyHostToDevice;
    } else {
      p.kind =
          fromDevice ? cudaMemcpyKind.cudaMemcpyDeviceToHost : cudaMemcpyKind.cudaMemcpyDefault;
    }
    return RuntimeAccess.copyBox(function, p, devices, stream);
  }
}
