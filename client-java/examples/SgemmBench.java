import static jcuda.jcublas.cublasOperation.CUBLAS_OP_N;

import java.util.Arrays;
import java.util.Locale;
import java.util.Random;
import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;
import jcuda.runtime.JCuda;

/** Times small matrix products that are queued one after another, in microseconds a call. */
public final class SgemmBench {
  private static final int N = 64;
  private static final int CALLS = 10_000;
  private static final int WARM_UP_ROUNDS = 5;
  private static final int ROUNDS = 15;

  private SgemmBench() {}

  public static void main(String[] args) {
    JCuda.setExceptionsEnabled(true);
    JCublas2.setExceptionsEnabled(true);
    cublasHandle handle = new cublasHandle();
    JCublas2.cublasCreate(handle);
    Random random = new Random(1);
    float[] a = smallIntegers(random);
    float[] b = smallIntegers(random);
    float[] c = new float[N * N];
    Pointer deviceA = upload(a);
    Pointer deviceB = upload(b);
    Pointer deviceC = upload(c);
    Pointer one = Pointer.to(new float[] {1});
    Pointer zero = Pointer.to(new float[] {0});

    double[] micros = new double[ROUNDS];
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      JCuda.cudaMemset(deviceC, 0, (long) c.length * Sizeof.FLOAT);
      JCuda.cudaDeviceSynchronize();
      long start = System.nanoTime();
      for (int i = 0; i < CALLS; i++) {
        JCublas2.cublasSgemm(
            handle,
            CUBLAS_OP_N,
            CUBLAS_OP_N,
            N,
            N,
            N,
            one,
            deviceA,
            N,
            deviceB,
            N,
            zero,
            deviceC,
            N);
      }
      JCuda.cudaDeviceSynchronize();
      micros[Math.max(round, 0)] = (System.nanoTime() - start) / 1e3 / CALLS;
      JCublas2.cublasGetVector(c.length, Sizeof.FLOAT, deviceC, 1, Pointer.to(c), 1);
      check(a, b, c);
    }
    Arrays.sort(micros);
    System.out.printf(
        Locale.ROOT,
        "java queued_sgemm_us median=%.2f min=%.2f max=%.2f%n",
        micros[ROUNDS / 2],
        micros[0],
        micros[ROUNDS - 1]);
  }

  /** Their products and sums are exact in any order. */
  private static float[] smallIntegers(Random random) {
    float[] values = new float[N * N];
    for (int i = 0; i < values.length; i++) {
      values[i] = random.nextInt(9) - 4;
    }
    return values;
  }

  private static Pointer upload(float[] values) {
    Pointer device = new Pointer();
    JCuda.cudaMalloc(device, (long) values.length * Sizeof.FLOAT);
    JCublas2.cublasSetVector(values.length, Sizeof.FLOAT, Pointer.to(values), 1, device, 1);
    return device;
  }

  private static void check(float[] a, float[] b, float[] c) {
    for (int i = 0; i < c.length; i++) {
      float expected = 0;
      for (int k = 0; k < N; k++) {
        expected += a[i % N + k * N] * b[k + i / N * N];
      }
      if (c[i] != expected) {
        throw new IllegalStateException("C[" + i + "] is " + c[i] + " instead of " + expected);
      }
    }
  }
}
