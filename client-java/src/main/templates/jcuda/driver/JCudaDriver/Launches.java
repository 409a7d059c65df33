package jcuda.driver;

import io.gpuwire.internal.KernelParameters;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import jcuda.Pointer;

class Launches {
  /**
   * Launches a kernel. {@code kernelParams} is a table of pointers to its parameters' values, and
   * {@code extra} one that names a buffer with all of them. At most one of the two is given.
   */
  public static int cuLaunchKernel(
      CUfunction f,
      int gridDimX,
      int gridDimY,
      int gridDimZ,
      int blockDimX,
      int blockDimY,
      int blockDimZ,
      int sharedMemBytes,
      CUstream hStream,
      Pointer kernelParams,
      Pointer extra) {
    String function = "cuLaunchKernel";
    return API.report(
        KernelParameters.with(
            function,
            f,
            kernelParams,
            extra,
            p ->
                launchKernel(
                    function,
                    f,
                    gridDimX,
                    gridDimY,
                    gridDimZ,
                    blockDimX,
                    blockDimY,
                    blockDimZ,
                    sharedMemBytes,
                    hStream,
                    p.table,
                    p.packed,
                    p.table.length,
                    p.packed.length,
                    p.kernel.clustered)));
  }

  /** Launches a kernel whose blocks may synchronise. */
  public static int cuLaunchCooperativeKernel(
      CUfunction f,
      int gridDimX,
      int gridDimY,
      int gridDimZ,
      int blockDimX,
      int blockDimY,
      int blockDimZ,
      int sharedMemBytes,
      CUstream hStream,
      Pointer kernelParams) {
    String function = "cuLaunchCooperativeKernel";
    return API.report(
        KernelParameters.with(
            function,
            f,
            kernelParams,
            null,
            p ->
                launchCooperativeKernel(
                    function,
                    f,
                    gridDimX,
                    gridDimY,
                    gridDimZ,
                    blockDimX,
                    blockDimY,
                    blockDimZ,
                    sharedMemBytes,
                    hStream,
                    p.table,
                    p.table.length)));
  }

  /** Launches a kernel on several devices, whose blocks may synchronise. */
  public static int cuLaunchCooperativeKernelMultiDevice(
      CUDA_LAUNCH_PARAMS[] launchParamsList, int numDevices, int flags) {
    String function = "cuLaunchCooperativeKernelMultiDevice";
    Library.requireParameter(launchParamsList, "launchParamsList", function);
    if (numDevices < 0 || numDevices > launchParamsList.length) {
      return API.report(invalidLaunch(function, "launchParamsList lacks numDevices elements"));
    }
    CUfunction[] functions = new CUfunction[numDevices];
    CUstream[] streams = new CUstream[numDevices];
    int[] dimensions = new int[7 * numDevices];
    ByteArrayOutputStream tables = new ByteArrayOutputStream();
    for (int i = 0; i < numDevices; i++) {
      CUDA_LAUNCH_PARAMS one = launchParamsList[i];
      Library.requireParameter(one, "launchParamsList", function);
      functions[i] = one.function;
      streams[i] = one.hStream;
      int[] seven = {
        one.gridDimX,
        one.gridDimY,
        one.gridDimZ,
        one.blockDimX,
        one.blockDimY,
        one.blockDimZ,
        one.sharedMemBytes
      };
      System.arraycopy(seven, 0, dimensions, 7 * i, 7);
      Result result =
          KernelParameters.with(
              function,
              one.function,
              one.kernelParams,
              null,
              p -> {
                tables.writeBytes(Arrays.copyOf(p.table, align(p.table.length, Long.BYTES)));
                return p.table.length == p.kernel.size
                    ? Result.SUCCESS
                    : invalidLaunch(function, "kernelParams is null");
              });
      if (!result.succeeded()) {
        return API.report(result);
      }
    }
    return API.report(
        launchMultiDevice(
            function,
            numDevices,
            functions,
            streams,
            dimensions,
            tables.size(),
            tables.toByteArray(),
            flags));
  }

  /** Suggests a block size. The callback, if there is one, runs on the calling thread. */
  public static int cuOccupancyMaxPotentialBlockSize(
      int[] minGridSize,
      int[] blockSize,
      CUfunction func,
      CUoccupancyB2DSize blockSizeToDynamicSMemSize,
      long dynamicSMemSize,
      int blockSizeLimit) {
    return suggestBlockSize(
        "cuOccupancyMaxPotentialBlockSize",
        minGridSize,
        blockSize,
        func,
        blockSizeToDynamicSMemSize,
        dynamicSMemSize,
        blockSizeLimit,
        CUoccupancy_flags.CU_OCCUPANCY_DEFAULT);
  }

  /** The same with {@link CUoccupancy_flags}. */
  public static int cuOccupancyMaxPotentialBlockSizeWithFlags(
      int[] minGridSize,
      int[] blockSize,
      CUfunction func,
      CUoccupancyB2DSize blockSizeToDynamicSMemSize,
      long dynamicSMemSize,
      int blockSizeLimit,
      int flags) {
    return suggestBlockSize(
        "cuOccupancyMaxPotentialBlockSizeWithFlags",
        minGridSize,
        blockSize,
        func,
        blockSizeToDynamicSMemSize,
        dynamicSMemSize,
        blockSizeLimit,
        flags);
  }

  private static int suggestBlockSize(
      String function,
      int[] grid,
      int[] block,
      CUfunction func,
      CUoccupancyB2DSize callback,
      long sharedBytes,
      int limit,
      int flags) {
    int[] question = {0};
    for (long[] answers = {}; ; ) {
      Result result =
          occupancyBlockSize(
              function,
              grid,
              block,
              question,
              func,
              callback != null,
              answers.length,
              answers,
              sharedBytes,
              limit,
              flags);
      if (!result.succeeded() || question[0] == 0 || callback == null) {
        return API.report(result);
      }
      answers = Arrays.copyOf(answers, answers.length + 1);
      answers[answers.length - 1] = callback.call(question[0]);
    }
  }

  private static Result invalidLaunch(String function, String detail) {
    return Result.failure(function, CUresult.CUDA_ERROR_INVALID_VALUE, detail);
  }
}
