import jcuda.Pointer;
import jcuda.Sizeof;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import jcuda.runtime.JCuda;
import jcuda.runtime.cudaMemcpyKind;

/** Small launches, each of which adds another amount, so that the sum tells that none was lost. */
final class BenchLaunches {
  private static final int LAUNCHES = 10_000;
  private static final int THREADS = 32;
  private static final String PTX =
      """
      .version 7.0
      .target sm_75
      .address_size 64
      .visible .entry add(.param .u64 sums, .param .u32 amount) {
        .reg .u64 p; .reg .u32 i, b, n, v;
        ld.param.u64 p, [sums]; ld.param.u32 v, [amount];
        mov.u32 i, %tid.x; mov.u32 b, %ctaid.x; mov.u32 n, %ntid.x;
        mad.lo.u32 i, b, n, i; mad.wide.u32 p, i, 4, p;
        ld.u32 n, [p]; add.u32 n, n, v; st.u32 [p], n;
        ret;
      }
      """;

  private final Pointer sums = SgemmBench.onDevice((long) THREADS * Sizeof.INT);
  private final CUfunction add = new CUfunction();
  private int expected;

  BenchLaunches() {
    CUmodule module = new CUmodule();
    JCudaDriver.setExceptionsEnabled(true);
    JCudaDriver.cuModuleLoadData(module, PTX);
    JCudaDriver.cuModuleGetFunction(add, module, "add");
  }

  String time(double seconds) {
    JCuda.cudaMemset(sums, 0, (long) THREADS * Sizeof.INT);
    expected = 0;
    queue(1);
    double taken = SgemmBench.repeat(seconds, () -> queue(LAUNCHES));
    int[] found = new int[THREADS];
    JCuda.cudaMemcpy(
        Pointer.to(found),
        sums,
        (long) THREADS * Sizeof.INT,
        cudaMemcpyKind.cudaMemcpyDeviceToHost);
    SgemmBench.require(found[THREADS - 1] == expected, "the result is not the sum of the amounts");
    return SgemmBench.figure("launches", 1e3 * taken);
  }

  private void queue(int launches) {
    for (int amount = 1; amount <= launches; amount++) {
      Pointer parameters = Pointer.to(Pointer.to(sums), Pointer.to(new int[] {amount}));
      JCudaDriver.cuLaunchKernel(add, 1, 1, 1, THREADS, 1, 1, 0, null, parameters, null);
      expected += amount;
    }
    JCuda.cudaDeviceSynchronize();
  }
}
