import static jcuda.driver.CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_GLOBAL;
import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost;
import static jcuda.runtime.cudaMemcpyKind.cudaMemcpyHostToDevice;

import java.nio.FloatBuffer;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUgraph;
import jcuda.driver.CUgraphExec;
import jcuda.driver.CUstream;
import jcuda.driver.JCudaDriver;
import jcuda.jcublas.JCublas2;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnTensorDescriptor;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaStream_t;

/**
 * Captures y = W x + x with its two copies and a host function, and replays that graph for new
 * values of x. It checks every result, and needs a GPU.
 */
public final class CapturedGraph {
  private static final int N = 64;
  private static final long BYTES = (long) N * Sizeof.FLOAT;
  private static final int LAUNCHES = 100;

  private CapturedGraph() {}

  public static void main(String[] arguments) {
    JCudaDriver.setExceptionsEnabled(true);
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    JCudnn.setExceptionsEnabled(true);
    JCudaDriver.cuInit(0);
    try (Gpu gpu = new Gpu()) {
      // Small integers, so that every sum is exact.
      Random random = new Random(1);
      float[] weights = new float[N * N];
      for (int i = 0; i < weights.length; i++) {
        weights[i] = (float) random.nextInt(-4, 5);
      }
      Pointer in = pinned(gpu);
      Pointer out = pinned(gpu);
      cudaStream_t stream = new cudaStream_t();
      JCuda.cudaStreamCreate(stream);
      gpu.onClose(() -> JCuda.cudaStreamDestroy(stream));
      AtomicInteger finished = new AtomicInteger();
      CUgraphExec exec = capture(gpu, stream, weights, in, out, finished);

      FloatBuffer x = in.getByteBuffer().asFloatBuffer();
      for (int launch = 1; launch <= LAUNCHES; launch++) {
        for (int i = 0; i < N; i++) {
          x.put(i, (float) random.nextInt(-9, 10));
        }
        JCudaDriver.cuGraphLaunch(exec, new CUstream(stream));
        JCuda.cudaStreamSynchronize(stream);
        if (finished.get() != launch || !isRight(weights, x, out.getByteBuffer().asFloatBuffer())) {
          throw new IllegalStateException("launch " + launch + " has gone wrong");
        }
      }
      System.out.println(LAUNCHES + " launches of the graph gave the right results.");
    }
  }

  private static CUgraphExec capture(
      Gpu gpu,
      cudaStream_t stream,
      float[] weights,
      Pointer in,
      Pointer out,
      AtomicInteger finished) {
    Pointer w = gpu.allocate(N * BYTES);
    Pointer x = gpu.allocate(BYTES);
    Pointer y = gpu.allocate(BYTES);
    JCuda.cudaMemcpy(w, Pointer.to(weights), N * BYTES, cudaMemcpyHostToDevice);
    cudnnTensorDescriptor vector = new cudnnTensorDescriptor();
    JCudnn.cudnnCreateTensorDescriptor(vector);
    gpu.onClose(() -> JCudnn.cudnnDestroyTensorDescriptor(vector));
    JCudnn.cudnnSetTensor4dDescriptor(vector, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, N, 1, 1);
    JCublas2.cublasSetStream(gpu.blas, stream);
    JCudnn.cudnnSetStream(gpu.dnn, stream);

    // Nothing between these two calls runs yet.
    CUgraph graph = new CUgraph();
    JCudaDriver.cuStreamBeginCapture(new CUstream(stream), CU_STREAM_CAPTURE_MODE_GLOBAL);
    JCuda.cudaMemcpyAsync(x, in, BYTES, cudaMemcpyHostToDevice, stream);
    JCublas2.cublasSgemv(gpu.blas, CUBLAS_OP_N, N, N, Gpu.ONE, w, N, x, 1, Gpu.ZERO, y, 1);
    JCudnn.cudnnAddTensor(gpu.dnn, Gpu.ONE, vector, x, Gpu.ONE, vector, y);
    JCuda.cudaMemcpyAsync(out, y, BYTES, cudaMemcpyDeviceToHost, stream);
    JCuda.cudaLaunchHostFunc(stream, unused -> finished.incrementAndGet(), null);
    JCudaDriver.cuStreamEndCapture(new CUstream(stream), graph);

    CUgraphExec exec = new CUgraphExec();
    JCudaDriver.cuGraphInstantiate(exec, graph, 0);
    JCudaDriver.cuGraphDestroy(graph);
    gpu.onClose(() -> JCudaDriver.cuGraphExecDestroy(exec));
    return exec;
  }

  private static Pointer pinned(Gpu gpu) {
    Pointer memory = new Pointer();
    JCuda.cudaMallocHost(memory, BYTES);
    gpu.onClose(() -> JCuda.cudaFreeHost(memory));
    return memory;
  }

  private static boolean isRight(float[] weights, FloatBuffer x, FloatBuffer y) {
    for (int row = 0; row < N; row++) {
      float sum = x.get(row);
      for (int column = 0; column < N; column++) {
        sum += weights[column * N + row] * x.get(column);
      }
      if (y.get(row) != sum) {
        return false;
      }
    }
    return true;
  }
}
