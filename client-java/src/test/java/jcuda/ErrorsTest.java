package jcuda;

import static io.gpuwire.testing.Checks.assertContains;
import static io.gpuwire.testing.Checks.assertFails;
import static io.gpuwire.testing.Checks.logOf;
import static io.gpuwire.testing.Checks.ok;
import static io.gpuwire.testing.Device.assertHolds;
import static io.gpuwire.testing.Device.host;
import static io.gpuwire.testing.Device.newBlas;
import static io.gpuwire.testing.Device.newStream;
import static io.gpuwire.testing.Device.newTensor;
import static io.gpuwire.testing.Device.upload;
import static jcuda.jcublas.JCublas2.cublasDestroy;
import static jcuda.jcublas.JCublas2.cublasDscal;
import static jcuda.jcublas.JCublas2.cublasGetStatusName;
import static jcuda.jcublas.JCublas2.cublasGetStatusString;
import static jcuda.jcublas.JCublas2.cublasSetVector;
import static jcuda.jcublas.JCublas2.cublasSscal;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_INVALID_VALUE;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_MAPPING_ERROR;
import static jcuda.jcublas.cublasStatus.CUBLAS_STATUS_NOT_INITIALIZED;
import static jcuda.jcudnn.JCudnn.cudnnAddTensor;
import static jcuda.jcudnn.JCudnn.cudnnCreate;
import static jcuda.jcudnn.JCudnn.cudnnGetErrorString;
import static jcuda.jcudnn.JCudnn.cudnnGetProperty;
import static jcuda.jcudnn.JCudnn.cudnnSetStream;
import static jcuda.jcudnn.JCudnn.cudnnSetTensorNdDescriptorEx;
import static jcuda.jcudnn.cudnnStatus.CUDNN_STATUS_BAD_PARAM;
import static jcuda.runtime.JCuda.cudaDeviceSynchronize;
import static jcuda.runtime.JCuda.cudaDriverGetVersion;
import static jcuda.runtime.JCuda.cudaEventCreate;
import static jcuda.runtime.JCuda.cudaEventRecord;
import static jcuda.runtime.JCuda.cudaEventSynchronize;
import static jcuda.runtime.JCuda.cudaGetDeviceCount;
import static jcuda.runtime.JCuda.cudaGetErrorName;
import static jcuda.runtime.JCuda.cudaGetErrorString;
import static jcuda.runtime.JCuda.cudaGetLastError;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaPeekAtLastError;
import static jcuda.runtime.JCuda.cudaSetDevice;
import static jcuda.runtime.JCuda.cudaStreamDestroy;
import static jcuda.runtime.JCuda.cudaStreamQuery;
import static jcuda.runtime.JCuda.cudaStreamSynchronize;
import static jcuda.runtime.cudaError.cudaErrorECCUncorrectable;
import static jcuda.runtime.cudaError.cudaErrorInvalidDevice;
import static jcuda.runtime.cudaError.cudaErrorInvalidMemcpyDirection;
import static jcuda.runtime.cudaError.cudaErrorInvalidResourceHandle;
import static jcuda.runtime.cudaError.cudaErrorInvalidValue;
import static jcuda.runtime.cudaError.cudaErrorMemoryAllocation;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDefault;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToHost;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.gpuwire.testing.Faults;
import io.gpuwire.testing.Gate;
import io.gpuwire.testing.SessionFixture;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcublas.cublasStatus;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnStatus;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaEvent_t;
import jcuda.runtime.cudaStream_t;
import org.junit.jupiter.api.Test;

/** How JCuda's classes report failures. */
class ErrorsTest extends SessionFixture {
  @Test
  void eachClassHasItsOwnSwitchForExceptions() {
    assertEquals(cudaErrorMemoryAllocation, cudaMalloc(new Pointer(), 1L << 50));
    JCuda.setExceptionsEnabled(true);
    CudaException thrown =
        assertThrows(CudaException.class, () -> cudaMalloc(new Pointer(), 1L << 50));
    assertEquals("cudaErrorMemoryAllocation", thrown.getMessage());
    assertContains("cudaMalloc", thrown.getCause().getMessage());
    assertEquals(CUBLAS_STATUS_NOT_INITIALIZED, cublasDestroy(new cublasHandle()));
    JCublas2.setExceptionsEnabled(true);
    assertEquals(
        "CUBLAS_STATUS_NOT_INITIALIZED",
        assertThrows(CudaException.class, () -> cublasDestroy(new cublasHandle())).getMessage());
    assertEquals(CUDNN_STATUS_BAD_PARAM, cudnnSetStream(null, null));
    JCudnn.setExceptionsEnabled(true);
    assertEquals(
        "CUDNN_STATUS_BAD_PARAM",
        assertThrows(CudaException.class, () -> cudnnSetStream(null, null)).getMessage());
  }

  @Test
  void notReadyThrowsButIsNotTheLastError() throws IOException {
    Faults faults = new Faults();
    Gate gate = server.newGate();
    ok(faults.send(gate.holdStream()));
    JCuda.setExceptionsEnabled(true);
    assertEquals(
        "cudaErrorNotReady",
        assertThrows(CudaException.class, () -> cudaStreamQuery(faults.stream)).getMessage());
    ok(cudaGetLastError());
    gate.release();
  }

  @Test
  void lastErrorBelongsToItsThreadAndToTheRuntime() {
    assertEquals(cudaErrorInvalidDevice, cudaSetDevice(99));
    ok(cudaDeviceSynchronize());
    ok(onNewThread(JCuda::cudaGetLastError).join());
    assertEquals(cudaErrorInvalidDevice, cudaPeekAtLastError());
    assertEquals(cudaErrorInvalidDevice, cudaGetLastError());
    assertEquals(CUBLAS_STATUS_NOT_INITIALIZED, cublasDestroy(new cublasHandle()));
    ok(cudaGetLastError());
  }

  @Test
  void requiredNullThrowsWhateverTheSwitch() {
    assertEquals(
        "Parameter 'x' is null for cublasSscal",
        assertThrows(
                NullPointerException.class,
                () -> cublasSscal(new cublasHandle(), 1, host(1), null, 1))
            .getMessage());
    assertEquals(
        "Parameter 'src' is null for cudaMemcpy",
        assertThrows(
                NullPointerException.class, () -> cudaMemcpy(host(1), null, 4, cudaMemcpyDefault))
            .getMessage());
    assertThrows(NullPointerException.class, () -> cudnnCreate(null));
    ok(cudaStreamSynchronize(null));
    assertEquals(CUDNN_STATUS_BAD_PARAM, cudnnAddTensor(null, null, null, null, null, null, null));
    assertFails(CUDNN_STATUS_BAD_PARAM, "value is null", cudnnGetProperty(0, null));
  }

  @Test
  void statusesHaveNames() {
    assertEquals("INVALID cudaError: 12345", cudaError.stringFor(12345));
    assertEquals("INVALID cublasStatus: 12345", cublasStatus.stringFor(12345));
    assertEquals("INVALID cudnnStatus: 12345", cudnnStatus.stringFor(12345));
    assertEquals("cudaErrorDeviceUninitialized", cudaGetErrorName(201));
    assertEquals("CUDNN_STATUS_BAD_PARAM", cudnnGetErrorString(2000));
    assertEquals("CUBLAS_STATUS_INVALID_VALUE", cublasGetStatusName(7));
    assertEquals("invalid value", cublasGetStatusString(7));
    assertEquals("ecc uncorrectable", cudaGetErrorString(cudaErrorECCUncorrectable));
    assertEquals("unrecognized error code", cudaGetErrorString(12345));
    assertEquals("", session.backend(), "none of this connects");
  }

  @Test
  void staleUnknownAndWrongKindHandlesAreRefused() {
    cudaStream_t stream = newStream();
    cudaEvent_t event = new cudaEvent_t();
    ok(cudaEventCreate(event));
    ok(cudaEventRecord(event, stream));
    cudaStream_t forged = new cudaStream_t();
    for (long id : new long[] {PointerAccess.address(event), 3, -1}) {
      PointerAccess.setAddress(forged, id);
      assertFails(cudaErrorInvalidResourceHandle, "stream", cudaEventRecord(event, forged));
      assertEquals(cudaErrorInvalidResourceHandle, cudaStreamDestroy(forged));
    }
    ok(cudaStreamDestroy(stream));
    assertFails(cudaErrorInvalidResourceHandle, "stream", cudaEventRecord(event, stream));
    assertEquals(cudaErrorInvalidResourceHandle, cudaStreamDestroy(stream));
    ok(cudaEventSynchronize(event));
  }

  @Test
  void overrunsAndMisplacedPointersAreRefused() {
    Pointer device = upload(1, 2);
    cublasHandle blas = newBlas();
    assertFails(
        cudaErrorInvalidValue,
        "overrun src",
        cudaMemcpy(device, host(1), 8, cudaMemcpyHostToDevice));
    assertFails(
        cudaErrorInvalidValue,
        "overrun dst",
        cudaMemcpy(host(0, 0).withByteOffset(-4), device, 4, cudaMemcpyDeviceToHost));
    assertFails(
        cudaErrorInvalidValue,
        "overrun dst",
        cudaMemcpy(host(0), host(0, 0), 8, cudaMemcpyHostToHost));
    assertFails(
        cudaErrorInvalidValue,
        "read-only",
        cudaMemcpy(
            Pointer.to(ByteBuffer.allocateDirect(8).asReadOnlyBuffer()),
            device,
            8,
            cudaMemcpyDefault));
    assertFails(
        cudaErrorInvalidValue,
        "dst points to host",
        cudaMemcpy(host(0), host(1), 4, cudaMemcpyHostToDevice));
    assertEquals(cudaErrorInvalidValue, cudaMemcpy(device, host(0, 0, 0), 12, cudaMemcpyDefault));
    assertEquals(cudaErrorInvalidValue, cudaMemcpy(device, host(0), -1, cudaMemcpyDefault));
    assertEquals(cudaErrorInvalidMemcpyDirection, cudaMemcpy(device, host(0), 4, 9));
    assertFails(
        CUBLAS_STATUS_MAPPING_ERROR, "overrun x", cublasSetVector(2, 4, host(0, 0), 2, device, 1));
    assertFails(
        CUBLAS_STATUS_INVALID_VALUE, "overrun alpha", cublasDscal(blas, 1, host(2), device, 1));
    assertFails(
        CUBLAS_STATUS_INVALID_VALUE,
        "alpha is a device pointer",
        cublasSscal(blas, 1, device, device, 1));
    assertFails(
        CUBLAS_STATUS_INVALID_VALUE, "x points to host", cublasSscal(blas, 1, host(2), host(1), 1));
    assertFails(cudaErrorInvalidValue, "count has 0 elements", cudaGetDeviceCount(new int[0]));
    assertFails(
        CUDNN_STATUS_BAD_PARAM,
        "dimA has 3 elements",
        cudnnSetTensorNdDescriptorEx(newTensor(1, 1, 1, 1), 0, 0, 4, new int[3]));
    assertHolds(device, 1, 2);
  }

  @Test
  void failureIsLoggedOnceForEachFunctionAndStatus() {
    Runnable fail = () -> cudaDriverGetVersion(new int[0]);
    assertEquals(
        List.of(
            "gpuwire: cudaDriverGetVersion: cudaErrorInvalidValue: driverVersion has 0 elements, but needs 1"),
        logOf(fail));
    assertEquals(List.of(), logOf(fail));
  }
}
