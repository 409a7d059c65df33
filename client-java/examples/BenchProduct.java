import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;

import java.util.Arrays;
import jcuda.Pointer;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;

/**
 * Square matrices whose product is all ones. Each call adds alpha to every element of C, so the
 * result tells that none was lost.
 */
final class BenchProduct {
  private final cublasHandle blas = new cublasHandle();
  private final float[] alpha = {0};
  private final Pointer toAlpha = Pointer.to(alpha);
  private final int n;
  private final int calls;
  private final Pointer a;
  private final Pointer b;
  private final Pointer c;
  private float sum;

  /** So many calls are queued before each synchronise. */
  BenchProduct(int side, int calls) {
    this.n = side;
    this.calls = calls;
    a = filled(1f / n);
    b = filled(1);
    c = SgemmBench.onDevice(SgemmBench.bytes(n * n));
    JCublas2.cublasCreate(blas);
  }

  String queued(double seconds) {
    return SgemmBench.figure("queued", 1e6 * timeCall(seconds, () -> queue(false)));
  }

  String distinct(double seconds) {
    return SgemmBench.figure("distinct", 1e6 * timeCall(seconds, () -> queue(true)));
  }

  String large(double seconds) {
    return SgemmBench.figure("large", 1e3 * timeCall(seconds, () -> queue(false)));
  }

  String readBack(double seconds) {
    float[] last = new float[1];
    Runnable trip =
        () -> {
          add(1);
          verify(last);
        };
    return SgemmBench.figure("readback", 1e6 * timeCall(seconds, trip));
  }

  private double timeCall(double seconds, Runnable body) {
    JCuda.cudaMemset(c, 0, SgemmBench.bytes(n * n));
    sum = 0;
    add(1); // The timed calls find the device and the link awake.
    JCuda.cudaDeviceSynchronize();
    double taken = SgemmBench.repeat(seconds, body);
    verify(new float[64 * 64]);
    return taken / calls;
  }

  private void queue(boolean distinct) {
    for (int i = 0; i < calls; i++) {
      add(!distinct ? 1 : i % 2 == 0 ? i + 1 : 1 - i);
    }
    JCuda.cudaDeviceSynchronize();
  }

  private void add(int factor) {
    alpha[0] = (float) factor;
    JCublas2.cublasSgemm(
        blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, toAlpha, a, n, b, n, Gpu.ONE, c, n);
    sum += alpha[0];
  }

  private void verify(float[] last) {
    SgemmBench.downloadLast(c, n * n, last);
    for (float element : last) {
      SgemmBench.require(element == sum, "C is not the sum of the products");
    }
  }

  private Pointer filled(float value) {
    float[] host = new float[n * n];
    Arrays.fill(host, value);
    return SgemmBench.onDevice(host);
  }
}
