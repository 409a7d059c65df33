import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnHandle;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaDeviceProp;

/** The libraries' handles. It owns all that the network creates, and releases it when closed. */
final class Gpu implements AutoCloseable {
  static final Pointer ONE = scalar(1);
  static final Pointer ZERO = scalar(0);

  final cublasHandle blas = new cublasHandle();
  final cudnnHandle dnn = new cudnnHandle();

  /** All that has been or will be learned, in the order of its creation. */
  final List<Tensor> learned = new ArrayList<>();

  private final Deque<Runnable> releases = new ArrayDeque<>();

  Gpu() {
    JCublas2.cublasCreate(blas);
    onClose(() -> JCublas2.cublasDestroy(blas));
    JCudnn.cudnnCreate(dnn);
    onClose(() -> JCudnn.cudnnDestroy(dnn));
  }

  static Pointer scalar(float value) {
    return Pointer.to(new float[] {value});
  }

  String name() {
    cudaDeviceProp properties = new cudaDeviceProp();
    JCuda.cudaGetDeviceProperties(properties, 0);
    return properties.getName();
  }

  /** Allocates zeroed device memory. */
  Pointer allocate(long bytes) {
    Pointer memory = new Pointer();
    if (bytes > 0) {
      JCuda.cudaMalloc(memory, bytes);
      onClose(() -> JCuda.cudaFree(memory));
      JCuda.cudaMemset(memory, 0, bytes);
    }
    return memory;
  }

  void onClose(Runnable release) {
    releases.push(release);
  }

  @Override
  public void close() {
    while (!releases.isEmpty()) {
      releases.pop().run();
    }
  }
}
