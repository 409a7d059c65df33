package io.gpuwire.testing;

import static io.gpuwire.testing.Checks.ok;
import static jcuda.jcublas.JCublas2.cublasCreate;
import static jcuda.jcudnn.JCudnn.cudnnCreateTensorDescriptor;
import static jcuda.jcudnn.JCudnn.cudnnSetTensor4dDescriptor;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.JCuda.cudaMalloc;
import static jcuda.runtime.JCuda.cudaMemcpy;
import static jcuda.runtime.JCuda.cudaStreamCreateWithFlags;
import static jcuda.runtime.JCuda.cudaStreamNonBlocking;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.Random;
import jcuda.Pointer;
import jcuda.jcublas.cublasHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.cudaStream_t;

/** Device memory and handles in the current session, which frees them when it ends. */
public final class Device {
  private Device() {}

  public static Pointer allocate(long bytes) {
    Pointer pointer = new Pointer();
    ok(cudaMalloc(pointer, bytes));
    return pointer;
  }

  public static Pointer upload(float... values) {
    Pointer pointer = allocate(4L * values.length);
    ok(cudaMemcpy(pointer, Pointer.to(values), 4L * values.length, cudaMemcpyHostToDevice));
    return pointer;
  }

  public static float[] download(Pointer pointer, int count) {
    float[] values = new float[count];
    ok(cudaMemcpy(Pointer.to(values), pointer, 4L * count, cudaMemcpyDeviceToHost));
    return values;
  }

  public static void assertHolds(Pointer pointer, float... expected) {
    assertArrayEquals(expected, download(pointer, expected.length), 1e-4f);
  }

  public static Pointer host(float... values) {
    return Pointer.to(values);
  }

  public static byte[] randomBytes(int count) {
    byte[] bytes = new byte[count];
    new Random(count).nextBytes(bytes);
    return bytes;
  }

  public static cublasHandle newBlas() {
    cublasHandle handle = new cublasHandle();
    ok(cublasCreate(handle));
    return handle;
  }

  /** A stream that neither waits for the legacy stream nor holds it up. */
  public static cudaStream_t newStream() {
    cudaStream_t stream = new cudaStream_t();
    ok(cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking));
    return stream;
  }

  public static cudnnTensorDescriptor newTensor(int n, int c, int h, int w) {
    cudnnTensorDescriptor tensor = new cudnnTensorDescriptor();
    ok(cudnnCreateTensorDescriptor(tensor));
    ok(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, c, h, w));
    return tensor;
  }
}
