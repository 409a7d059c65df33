package jcuda.jcublas;

import io.gpuwire.generated.BlasOperations;
import io.gpuwire.internal.LegacyContext;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Log;
import io.gpuwire.internal.Result;
import java.util.function.BiFunction;
import jcuda.LogLevel;
import jcuda.Pointer;
import jcuda.PointerAccess;
import jcuda.runtime.cudaError;
import jcuda.runtime.cudaStream_t;

/**
 * The legacy cuBLAS API. All threads share one implicit handle and one last status for each device.
 * A routine that fails returns zero, and leaves its status to {@link #cublasGetError}. Thread-safe.
 */
public class JCublas {
  private static final Library API = new Library(BlasOperations.FAILURES, cublasStatus.class);

  private JCublas() {}

  /** Does nothing: there is no native library to load, and the first call connects. */
  public static void initialize() {}

  /** The libraries share one log, which only {@code LOG_QUIET} silences. */
  public static void setLogLevel(LogLevel level) {
    Log.setLevel(level);
  }

  /** Chooses whether this class throws {@link jcuda.CudaException} for every status but success. */
  public static void setExceptionsEnabled(boolean enabled) {
    API.setExceptionsEnabled(enabled);
  }

  /** Makes the implicit handle if there is none, as any routine would. */
  public static int cublasInit() {
    return API.report(withHandle("cublasInit", (function, handle) -> Result.SUCCESS));
  }

  /** Destroys the implicit handle, and forgets its stream and the last status. */
  public static int cublasShutdown() {
    return API.report(LegacyContext.current().close(handle -> destroy("cublasShutdown", handle)));
  }

  /** Gives the status of the last routine, and forgets it. It never throws. */
  public static int cublasGetError() {
    int status = LegacyContext.current().swapStatus(0);
    return status != 0
        ? status
        : withHandle("cublasGetError", (function, handle) -> Result.SUCCESS).status();
  }

  /** Chooses the stream of the routines that follow. */
  public static int cublasSetKernelStream(cudaStream_t stream) {
    return API.report(
        withHandle(
            "cublasSetKernelStream", (function, handle) -> setStream(function, handle, stream)));
  }

  /** Allocates device memory for {@code n} elements. */
  public static int cublasAlloc(int n, int elemSize, Pointer devicePtr) {
    Library.requireParameter(devicePtr, "devicePtr", "cublasAlloc");
    if (n <= 0 || elemSize <= 0) {
      PointerAccess.setAddress(devicePtr, 0);
      return API.report(
          Result.failure(
              "cublasAlloc",
              cublasStatus.CUBLAS_STATUS_INVALID_VALUE,
              "n or elemSize is not positive"));
    }
    return reportRuntime(malloc("cublasAlloc", devicePtr, (long) n * elemSize));
  }

  /** Frees device memory. */
  public static int cublasFree(Pointer devicePtr) {
    return reportRuntime(free("cublasFree", devicePtr));
  }

  private static int reportRuntime(Result result) {
    int status =
        switch (result.status()) {
          case cudaError.cudaSuccess -> cublasStatus.CUBLAS_STATUS_SUCCESS;
          case cudaError.cudaErrorMemoryAllocation -> cublasStatus.CUBLAS_STATUS_ALLOC_FAILED;
          default -> cublasStatus.CUBLAS_STATUS_INTERNAL_ERROR;
        };
    return API.report(
        new Result(result.function(), status, result.detail(), result.logged(), result.returned()));
  }

  private static Result withHandle(String function, BiFunction<String, cublasHandle, Result> call) {
    return LegacyContext.current()
        .call(handle -> create(function, handle), handle -> call.apply(function, handle));
  }

  private static void run(String function, BiFunction<String, cublasHandle, Result> routine) {
    Result result = withHandle(function, routine);
    LegacyContext.current().swapStatus(result.status());
    API.report(result);
  }

  // The generated methods go here.
}
