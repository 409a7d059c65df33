import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;

import java.util.Arrays;
import java.util.Locale;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;

/**
 * Times 10,000 queued 64x64 sgemm calls and a synchronise: the loop of tests/benchmarks, in Java.
 * Every call adds exactly one to each element of C, so the result tells that none was lost.
 */
public final class SgemmBench {
  private static final int N = 64;
  private static final int CALLS = 10_000;
  private static final int WARM_UP_REPEATS = 5;
  private static final int REPEATS = 5;

  private SgemmBench() {}

  public static void main(String[] args) {
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    cublasHandle handle = new cublasHandle();
    JCublas2.cublasCreate(handle);
    Pointer a = filled(0.125f);
    Pointer b = filled(0.125f);
    Pointer c = filled(0);
    Pointer one = Pointer.to(new float[] {1});

    double[] micros = new double[REPEATS];
    for (int repeat = -WARM_UP_REPEATS; repeat < REPEATS; repeat++) {
      long start = System.nanoTime();
      for (int i = 0; i < CALLS; i++) {
        JCublas2.cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, one, a, N, b, N, one, c, N);
      }
      JCuda.cudaDeviceSynchronize();
      micros[Math.max(repeat, 0)] = (System.nanoTime() - start) / 1e3 / CALLS;
    }
    check(c, (WARM_UP_REPEATS + REPEATS) * CALLS);
    Arrays.sort(micros);
    System.out.printf(
        Locale.ROOT,
        "java queued_sgemm_us median=%.2f min=%.2f max=%.2f%n",
        micros[REPEATS / 2],
        micros[0],
        micros[REPEATS - 1]);
  }

  private static Pointer filled(float value) {
    float[] host = new float[N * N];
    Arrays.fill(host, value);
    Pointer device = new Pointer();
    JCuda.cudaMalloc(device, (long) host.length * Sizeof.FLOAT);
    JCublas2.cublasSetVector(host.length, Sizeof.FLOAT, Pointer.to(host), 1, device, 1);
    return device;
  }

  private static void check(Pointer device, int expected) {
    float[] host = new float[N * N];
    JCublas2.cublasGetVector(host.length, Sizeof.FLOAT, device, 1, Pointer.to(host), 1);
    for (float element : host) {
      if (element != expected) {
        throw new IllegalStateException("C holds " + element + " instead of " + expected);
      }
    }
  }
}
