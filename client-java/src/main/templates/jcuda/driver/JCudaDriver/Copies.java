package jcuda.driver;

import io.gpuwire.internal.Library;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.RuntimeAccess;
import jcuda.runtime.cudaMemcpyKind;
import jcuda.runtime.cudaStream_t;

class Copies {
  /** Copies bytes between any two kinds of memory. */
  public static int cuMemcpy(CUdeviceptr dst, CUdeviceptr src, long ByteCount) {
    Library.requireParameter(dst, "dst", "cuMemcpy");
    Library.requireParameter(src, "src", "cuMemcpy");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpy", dst, src, ByteCount, cudaMemcpyKind.cudaMemcpyDefault, null));
  }

  /** {@link #cuMemcpy} in a stream's order. */
  public static int cuMemcpyAsync(
      CUdeviceptr dst, CUdeviceptr src, long ByteCount, CUstream hStream) {
    Library.requireParameter(dst, "dst", "cuMemcpyAsync");
    Library.requireParameter(src, "src", "cuMemcpyAsync");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpyAsync",
            dst,
            src,
            ByteCount,
            cudaMemcpyKind.cudaMemcpyDefault,
            inRuntime(hStream)));
  }

  /** Copies bytes to the device. */
  public static int cuMemcpyHtoD(CUdeviceptr dstDevice, Pointer srcHost, long ByteCount) {
    Library.requireParameter(dstDevice, "dstDevice", "cuMemcpyHtoD");
    Library.requireParameter(srcHost, "srcHost", "cuMemcpyHtoD");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpyHtoD",
            dstDevice,
            srcHost,
            ByteCount,
            cudaMemcpyKind.cudaMemcpyHostToDevice,
            null));
  }

  /** {@link #cuMemcpyHtoD} in a stream's order. */
  public static int cuMemcpyHtoDAsync(
      CUdeviceptr dstDevice, Pointer srcHost, long ByteCount, CUstream hStream) {
    Library.requireParameter(dstDevice, "dstDevice", "cuMemcpyHtoDAsync");
    Library.requireParameter(srcHost, "srcHost", "cuMemcpyHtoDAsync");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpyHtoDAsync",
            dstDevice,
            srcHost,
            ByteCount,
            cudaMemcpyKind.cudaMemcpyHostToDevice,
            inRuntime(hStream)));
  }

  /** Copies bytes from the device. */
  public static int cuMemcpyDtoH(Pointer dstHost, CUdeviceptr srcDevice, long ByteCount) {
    Library.requireParameter(dstHost, "dstHost", "cuMemcpyDtoH");
    Library.requireParameter(srcDevice, "srcDevice", "cuMemcpyDtoH");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpyDtoH",
            dstHost,
            srcDevice,
            ByteCount,
            cudaMemcpyKind.cudaMemcpyDeviceToHost,
            null));
  }

  /** {@link #cuMemcpyDtoH} in a stream's order. */
  public static int cuMemcpyDtoHAsync(
      Pointer dstHost, CUdeviceptr srcDevice, long ByteCount, CUstream hStream) {
    Library.requireParameter(dstHost, "dstHost", "cuMemcpyDtoHAsync");
    Library.requireParameter(srcDevice, "srcDevice", "cuMemcpyDtoHAsync");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpyDtoHAsync",
            dstHost,
            srcDevice,
            ByteCount,
            cudaMemcpyKind.cudaMemcpyDeviceToHost,
            inRuntime(hStream)));
  }

  /** Copies bytes on the device. */
  public static int cuMemcpyDtoD(CUdeviceptr dstDevice, CUdeviceptr srcDevice, long ByteCount) {
    Library.requireParameter(dstDevice, "dstDevice", "cuMemcpyDtoD");
    Library.requireParameter(srcDevice, "srcDevice", "cuMemcpyDtoD");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpyDtoD",
            dstDevice,
            srcDevice,
            ByteCount,
            cudaMemcpyKind.cudaMemcpyDeviceToDevice,
            null));
  }

  /** {@link #cuMemcpyDtoD} in a stream's order. */
  public static int cuMemcpyDtoDAsync(
      CUdeviceptr dstDevice, CUdeviceptr srcDevice, long ByteCount, CUstream hStream) {
    Library.requireParameter(dstDevice, "dstDevice", "cuMemcpyDtoDAsync");
    Library.requireParameter(srcDevice, "srcDevice", "cuMemcpyDtoDAsync");
    return API.report(
        RuntimeAccess.copy(
            "cuMemcpyDtoDAsync",
            dstDevice,
            srcDevice,
            ByteCount,
            cudaMemcpyKind.cudaMemcpyDeviceToDevice,
            inRuntime(hStream)));
  }

  /** Copies bytes from the host into an array's first row. */
  public static int cuMemcpyHtoA(
      CUarray dstArray, long dstOffset, Pointer srcHost, long ByteCount) {
    Library.requireParameter(dstArray, "dstArray", "cuMemcpyHtoA");
    Library.requireParameter(srcHost, "srcHost", "cuMemcpyHtoA");
    return API.report(
        DriverCopy.row(
            "cuMemcpyHtoA",
            DriverCopy.array(dstArray, dstOffset),
            DriverCopy.host(srcHost),
            ByteCount,
            null));
  }

  /** {@link #cuMemcpyHtoA} in a stream's order. */
  public static int cuMemcpyHtoAAsync(
      CUarray dstArray, long dstOffset, Pointer srcHost, long ByteCount, CUstream hStream) {
    Library.requireParameter(dstArray, "dstArray", "cuMemcpyHtoAAsync");
    Library.requireParameter(srcHost, "srcHost", "cuMemcpyHtoAAsync");
    return API.report(
        DriverCopy.row(
            "cuMemcpyHtoAAsync",
            DriverCopy.array(dstArray, dstOffset),
            DriverCopy.host(srcHost),
            ByteCount,
            inRuntime(hStream)));
  }

  /** Copies bytes from an array's first row to the host. */
  public static int cuMemcpyAtoH(
      Pointer dstHost, CUarray srcArray, long srcOffset, long ByteCount) {
    Library.requireParameter(dstHost, "dstHost", "cuMemcpyAtoH");
    Library.requireParameter(srcArray, "srcArray", "cuMemcpyAtoH");
    return API.report(
        DriverCopy.row(
            "cuMemcpyAtoH",
            DriverCopy.host(dstHost),
            DriverCopy.array(srcArray, srcOffset),
            ByteCount,
            null));
  }

  /** {@link #cuMemcpyAtoH} in a stream's order. */
  public static int cuMemcpyAtoHAsync(
      Pointer dstHost, CUarray srcArray, long srcOffset, long ByteCount, CUstream hStream) {
    Library.requireParameter(dstHost, "dstHost", "cuMemcpyAtoHAsync");
    Library.requireParameter(srcArray, "srcArray", "cuMemcpyAtoHAsync");
    return API.report(
        DriverCopy.row(
            "cuMemcpyAtoHAsync",
            DriverCopy.host(dstHost),
            DriverCopy.array(srcArray, srcOffset),
            ByteCount,
            inRuntime(hStream)));
  }

  /** Copies bytes from the device into an array's first row. */
  public static int cuMemcpyDtoA(
      CUarray dstArray, long dstOffset, CUdeviceptr srcDevice, long ByteCount) {
    Library.requireParameter(dstArray, "dstArray", "cuMemcpyDtoA");
    Library.requireParameter(srcDevice, "srcDevice", "cuMemcpyDtoA");
    return API.report(
        DriverCopy.row(
            "cuMemcpyDtoA",
            DriverCopy.array(dstArray, dstOffset),
            DriverCopy.device(srcDevice),
            ByteCount,
            null));
  }

  /** Copies bytes from an array's first row to the device. */
  public static int cuMemcpyAtoD(
      CUdeviceptr dstDevice, CUarray srcArray, long srcOffset, long ByteCount) {
    Library.requireParameter(dstDevice, "dstDevice", "cuMemcpyAtoD");
    Library.requireParameter(srcArray, "srcArray", "cuMemcpyAtoD");
    return API.report(
        DriverCopy.row(
            "cuMemcpyAtoD",
            DriverCopy.device(dstDevice),
            DriverCopy.array(srcArray, srcOffset),
            ByteCount,
            null));
  }

  /** Copies bytes between the first rows of two arrays. */
  public static int cuMemcpyAtoA(
      CUarray dstArray, long dstOffset, CUarray srcArray, long srcOffset, long ByteCount) {
    Library.requireParameter(dstArray, "dstArray", "cuMemcpyAtoA");
    Library.requireParameter(srcArray, "srcArray", "cuMemcpyAtoA");
    return API.report(
        DriverCopy.row(
            "cuMemcpyAtoA",
            DriverCopy.array(dstArray, dstOffset),
            DriverCopy.array(srcArray, srcOffset),
            ByteCount,
            null));
  }

  /** Copies a rectangle. */
  public static int cuMemcpy2D(CUDA_MEMCPY2D pCopy) {
    Library.requireParameter(pCopy, "pCopy", "cuMemcpy2D");
    return API.report(DriverCopy.rectangle("cuMemcpy2D", pCopy, null));
  }

  /** {@link #cuMemcpy2D} in a stream's order. */
  public static int cuMemcpy2DAsync(CUDA_MEMCPY2D pCopy, CUstream hStream) {
    Library.requireParameter(pCopy, "pCopy", "cuMemcpy2DAsync");
    return API.report(DriverCopy.rectangle("cuMemcpy2DAsync", pCopy, inRuntime(hStream)));
  }

  /** The same as {@link #cuMemcpy2D}, which takes any pitch too. */
  public static int cuMemcpy2DUnaligned(CUDA_MEMCPY2D pCopy) {
    Library.requireParameter(pCopy, "pCopy", "cuMemcpy2DUnaligned");
    return API.report(DriverCopy.rectangle("cuMemcpy2DUnaligned", pCopy, null));
  }

  /** Copies a box. */
  public static int cuMemcpy3D(CUDA_MEMCPY3D pCopy) {
    Library.requireParameter(pCopy, "pCopy", "cuMemcpy3D");
    return API.report(DriverCopy.box("cuMemcpy3D", pCopy, null));
  }

  /** {@link #cuMemcpy3D} in a stream's order. */
  public static int cuMemcpy3DAsync(CUDA_MEMCPY3D pCopy, CUstream hStream) {
    Library.requireParameter(pCopy, "pCopy", "cuMemcpy3DAsync");
    return API.report(DriverCopy.box("cuMemcpy3DAsync", pCopy, inRuntime(hStream)));
  }

  /** Copies a box between two contexts. */
  public static int cuMemcpy3DPeer(CUDA_MEMCPY3D_PEER pCopy) {
    Library.requireParameter(pCopy, "pCopy", "cuMemcpy3DPeer");
    return API.report(DriverCopy.box("cuMemcpy3DPeer", pCopy, null));
  }

  /** {@link #cuMemcpy3DPeer} in a stream's order. */
  public static int cuMemcpy3DPeerAsync(CUDA_MEMCPY3D_PEER pCopy, CUstream hStream) {
    Library.requireParameter(pCopy, "pCopy", "cuMemcpy3DPeerAsync");
    return API.report(DriverCopy.box("cuMemcpy3DPeerAsync", pCopy, inRuntime(hStream)));
  }

  private static cudaStream_t inRuntime(CUstream stream) {
    return holding(new cudaStream_t(), PointerAccess.address(stream));
  }
}
