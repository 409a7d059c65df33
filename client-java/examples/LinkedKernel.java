import com.ibm.cuda.CudaBuffer;
import com.ibm.cuda.CudaDevice;
import com.ibm.cuda.CudaException;
import com.ibm.cuda.CudaGrid;
import com.ibm.cuda.CudaJitInputType;
import com.ibm.cuda.CudaKernel;
import com.ibm.cuda.CudaLinker;
import com.ibm.cuda.CudaModule;
import com.ibm.cuda.CudaStream;
import java.nio.charset.StandardCharsets;
import java.util.stream.IntStream;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** A CUDA4J program: links a kernel with a function from another file, and checks its results. */
public class LinkedKernel {
  private static final String LIBRARY =
      """
      __device__ int steps(long long n) {
        int count = 0;
        for (; n != 1; ++count) n = n % 2 == 0 ? n / 2 : 3 * n + 1;
        return count;
      }
      """;
  private static final String KERNEL =
      """
      __device__ int steps(long long n);
      extern "C" __global__ void collatz(int* numbers, int count) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        if (i < count) numbers[i] = steps(numbers[i]);
      }
      """;

  public static void main(String[] args) throws CudaException {
    CudaDevice device = new CudaDevice(0);
    CudaLinker linker = new CudaLinker(device);
    linker.add(CudaJitInputType.PTX, compile(LIBRARY), "library");
    linker.add(CudaJitInputType.PTX, compile(KERNEL), "kernel");
    CudaModule module = new CudaModule(device, linker.complete());
    linker.destroy();

    int[] numbers = IntStream.rangeClosed(1, 10_000).toArray();
    try (CudaBuffer buffer = new CudaBuffer(device, (long) Integer.BYTES * numbers.length);
        CudaStream stream = new CudaStream(device)) {
      buffer.copyFrom(numbers);
      CudaGrid grid = new CudaGrid((numbers.length + 255) / 256, 256, stream);
      new CudaKernel(module, "collatz").launch(grid, buffer, numbers.length);
      stream.synchronize();
      buffer.copyTo(numbers);
    }
    module.unload();

    for (int i = 0; i < numbers.length; i++) {
      if (numbers[i] != steps(i + 1)) {
        throw new IllegalStateException((i + 1) + " does not take " + numbers[i] + " steps");
      }
    }
    System.out.println("27 reaches 1 in " + numbers[26] + " steps on " + device.getName());
  }

  private static int steps(long n) {
    return n == 1 ? 0 : 1 + steps(n % 2 == 0 ? n / 2 : 3 * n + 1);
  }

  /** CUDA4J has no compiler. `gpuwire compile -rdc=true` would give the same PTX as a file. */
  static byte[] compile(String source) {
    JNvrtc.setExceptionsEnabled(true);
    nvrtcProgram program = new nvrtcProgram();
    String[] ptx = new String[1];
    JNvrtc.nvrtcCreateProgram(program, source, null, 0, null, null);
    JNvrtc.nvrtcCompileProgram(program, 1, new String[] {"-rdc=true"});
    JNvrtc.nvrtcGetPTX(program, ptx);
    JNvrtc.nvrtcDestroyProgram(program);
    return ptx[0].getBytes(StandardCharsets.UTF_8);
  }
}
