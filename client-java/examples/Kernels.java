import jcuda.driver.CUcontext;
import jcuda.driver.CUdevice;
import jcuda.driver.CUfunction;
import jcuda.driver.CUmodule;
import jcuda.driver.JCudaDriver;
import jcuda.nvrtc.JNvrtc;
import jcuda.nvrtc.nvrtcProgram;

/** What the examples with kernels of their own share. */
final class Kernels {
  private Kernels() {}

  /** Makes the first device's primary context current, which cuBLAS uses too. */
  static void start() {
    JCudaDriver.setExceptionsEnabled(true);
    JNvrtc.setExceptionsEnabled(true);
    CUdevice device = new CUdevice();
    CUcontext context = new CUcontext();
    JCudaDriver.cuInit(0);
    JCudaDriver.cuDeviceGet(device, 0);
    JCudaDriver.cuDevicePrimaryCtxRetain(context, device);
    JCudaDriver.cuCtxSetCurrent(context);
  }

  /** Compiles CUDA C++, and gives the kernel of that name. */
  static CUfunction compile(String source, String name) {
    nvrtcProgram program = new nvrtcProgram();
    String[] ptx = new String[1];
    JNvrtc.nvrtcCreateProgram(program, source, name + ".cu", 0, null, null);
    JNvrtc.nvrtcCompileProgram(program, 0, null);
    JNvrtc.nvrtcGetPTX(program, ptx);
    JNvrtc.nvrtcDestroyProgram(program);
    CUmodule module = new CUmodule();
    CUfunction function = new CUfunction();
    JCudaDriver.cuModuleLoadData(module, ptx[0]);
    JCudaDriver.cuModuleGetFunction(function, module, name);
    return function;
  }
}
