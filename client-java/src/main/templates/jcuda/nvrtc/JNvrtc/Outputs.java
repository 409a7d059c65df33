package jcuda.nvrtc;

import io.gpuwire.internal.Library;
import java.nio.charset.StandardCharsets;

class Outputs {
  /** Gives the size of the compiler's messages in bytes, with a final zero. */
  public static int nvrtcGetProgramLogSize(nvrtcProgram prog, long[] logSizeRet) {
    return API.report(getOutputSize("nvrtcGetProgramLogSize", prog, Programs.LOG, logSizeRet));
  }

  /** Gives the compiler's messages. */
  public static int nvrtcGetProgramLog(nvrtcProgram prog, String[] log) {
    return readText(new Programs("nvrtcGetProgramLog", prog), Programs.LOG, log, "log");
  }

  /** Gives the size of the PTX in bytes, with a final zero. */
  public static int nvrtcGetPTXSize(nvrtcProgram prog, long[] ptxSizeRet) {
    return API.report(getOutputSize("nvrtcGetPTXSize", prog, Programs.PTX, ptxSizeRet));
  }

  /** Gives the PTX. */
  public static int nvrtcGetPTX(nvrtcProgram prog, String[] ptx) {
    return readText(new Programs("nvrtcGetPTX", prog), Programs.PTX, ptx, "ptx");
  }

  /** Gives the size of the cubin in bytes. */
  public static int nvrtcGetCUBINSize(nvrtcProgram prog, long[] cubinSizeRet) {
    return API.report(getOutputSize("nvrtcGetCUBINSize", prog, Programs.CUBIN, cubinSizeRet));
  }

  /** Gives the cubin, which needs a real architecture such as sm_90. */
  public static int nvrtcGetCUBIN(nvrtcProgram prog, byte[] cubin) {
    return readBytes(new Programs("nvrtcGetCUBIN", prog), Programs.CUBIN, cubin, "cubin");
  }

  /** Gives the size of the LTO IR in bytes. */
  public static int nvrtcGetLTOIRSize(nvrtcProgram prog, long[] ltoirSizeRet) {
    return API.report(getOutputSize("nvrtcGetLTOIRSize", prog, Programs.LTO_IR, ltoirSizeRet));
  }

  /** Gives the LTO IR, which needs -dlto. */
  public static int nvrtcGetLTOIR(nvrtcProgram prog, byte[] ltoir) {
    return readBytes(new Programs("nvrtcGetLTOIR", prog), Programs.LTO_IR, ltoir, "ltoir");
  }

  /** Gives the size of the OptiX IR in bytes. */
  public static int nvrtcGetOptiXIRSize(nvrtcProgram prog, long[] optixirSizeRet) {
    return API.report(
        getOutputSize("nvrtcGetOptiXIRSize", prog, Programs.OPTIX_IR, optixirSizeRet));
  }

  /** Gives the OptiX IR, which needs --optix-ir. */
  public static int nvrtcGetOptiXIR(nvrtcProgram prog, byte[] optixir) {
    return readBytes(new Programs("nvrtcGetOptiXIR", prog), Programs.OPTIX_IR, optixir, "optixir");
  }

  /** The old name of {@link #nvrtcGetLTOIRSize}. */
  public static int nvrtcGetNVVMSize(nvrtcProgram prog, long[] nvvmSizeRet) {
    return API.report(getOutputSize("nvrtcGetNVVMSize", prog, Programs.LTO_IR, nvvmSizeRet));
  }

  /** The old name of {@link #nvrtcGetLTOIR}. */
  public static int nvrtcGetNVVM(nvrtcProgram prog, byte[] nvvm) {
    return readBytes(new Programs("nvrtcGetNVVM", prog), Programs.LTO_IR, nvvm, "nvvm");
  }

  private static int readText(Programs calls, int output, String[] text, String name) {
    Library.requireParameter(text, name, calls.function());
    if (text.length == 0) {
      return API.report(calls.invalid(name + " has no element"));
    }
    return API.report(
        calls.read(
            output,
            Integer.MAX_VALUE,
            bytes ->
                text[0] =
                    new String(bytes, 0, Math.max(0, bytes.length - 1), StandardCharsets.UTF_8)));
  }

  private static int readBytes(Programs calls, int output, byte[] to, String name) {
    Library.requireParameter(to, name, calls.function());
    return API.report(
        calls.read(output, to.length, bytes -> System.arraycopy(bytes, 0, to, 0, bytes.length)));
  }
}
