import static jcuda.driver.JCudaDriver.cuLaunchKernel;
import static jcuda.driver.JCudaDriver.cuMemAlloc;
import static jcuda.driver.JCudaDriver.cuMemcpyHtoD;

import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUdeviceptr;
import jcuda.driver.CUfunction;
import jcuda.jcublas.JCublas2;
import jcuda.jcublas.cublasHandle;

/** Sums squares: a kernel compiled with NVRTC reduces each block, and cuBLAS adds those up. */
public final class Reduction {
  private static final int COUNT = 1_000_003;
  private static final int BLOCKS = 120;
  private static final int THREADS = 256;
  private static final String SOURCE =
      """
      extern "C" __global__ void squares(const int* numbers, int count, double* sums) {
        extern __shared__ double partial[];
        double sum = 0;
        for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
          sum += numbers[i] * numbers[i];
        }
        partial[threadIdx.x] = sum;
        for (int half = blockDim.x / 2; half > 0; half /= 2) {
          __syncthreads();
          if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
        }
        if (threadIdx.x == 0) sums[blockIdx.x] = partial[0];
      }
      """;

  private Reduction() {}

  public static void main(String[] args) {
    Kernels.start();
    JCublas2.setExceptionsEnabled(true);
    CUfunction squares = Kernels.compile(SOURCE, "squares");

    int[] numbers = new int[COUNT];
    long expected = 0;
    for (int i = 0; i < COUNT; i++) {
      numbers[i] = i % 1999 - 999;
      expected += (long) numbers[i] * numbers[i];
    }
    CUdeviceptr onDevice = new CUdeviceptr();
    CUdeviceptr sums = new CUdeviceptr();
    cuMemAlloc(onDevice, (long) COUNT * Sizeof.INT);
    cuMemAlloc(sums, (long) BLOCKS * Sizeof.DOUBLE);
    cuMemcpyHtoD(onDevice, Pointer.to(numbers), (long) COUNT * Sizeof.INT);

    Pointer parameters =
        Pointer.to(Pointer.to(onDevice), Pointer.to(new int[] {COUNT}), Pointer.to(sums));
    cuLaunchKernel(
        squares, BLOCKS, 1, 1, THREADS, 1, 1, THREADS * Sizeof.DOUBLE, null, parameters, null);
    cublasHandle blas = new cublasHandle();
    double[] total = new double[1];
    JCublas2.cublasCreate(blas);
    JCublas2.cublasDasum(blas, BLOCKS, sums, 1, Pointer.to(total));

    if (total[0] != (double) expected) {
      throw new IllegalStateException("The sum is " + total[0] + " instead of " + expected);
    }
    System.out.println("The squares add up to " + expected + ", as they should.");
  }
}
