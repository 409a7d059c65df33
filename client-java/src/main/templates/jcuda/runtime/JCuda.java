package jcuda.runtime;

import io.gpuwire.generated.RuntimeOperations;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Log;
import io.gpuwire.internal.Names;
import jcuda.LogLevel;

/** The CUDA runtime. Thread-safe. */
public class JCuda {
  public static final int CUDART_VERSION = 12000;
  public static final int cudaHostAllocDefault = 0;
  public static final int cudaHostAllocPortable = 1;
  public static final int cudaHostAllocMapped = 2;
  public static final int cudaHostAllocWriteCombined = 4;
  public static final int cudaHostRegisterDefault = 0;
  public static final int cudaHostRegisterPortable = 1;
  public static final int cudaHostRegisterMapped = 2;
  public static final int cudaHostRegisterIoMemory = 4;
  public static final int cudaHostRegisterReadOnly = 8;
  public static final int cudaPeerAccessDefault = 0;
  public static final int cudaStreamDefault = 0;
  public static final int cudaStreamNonBlocking = 1;
  public static final int cudaEventDefault = 0;
  public static final int cudaEventBlockingSync = 1;
  public static final int cudaEventDisableTiming = 2;
  public static final int cudaEventInterprocess = 4;
  public static final int cudaEventRecordDefault = 0;
  public static final int cudaEventRecordExternal = 1;
  public static final int cudaEventWaitDefault = 0;
  public static final int cudaEventWaitExternal = 1;
  public static final int cudaDeviceScheduleAuto = 0;
  public static final int cudaDeviceScheduleSpin = 1;
  public static final int cudaDeviceScheduleYield = 2;
  public static final int cudaDeviceScheduleBlockingSync = 4;
  public static final int cudaDeviceBlockingSync = 4;
  public static final int cudaDeviceScheduleMask = 7;
  public static final int cudaDeviceMapHost = 8;
  public static final int cudaDeviceLmemResizeToMax = 16;
  public static final int cudaDeviceMask = 31;
  public static final int cudaArrayDefault = 0;
  public static final int cudaArrayLayered = 1;
  public static final int cudaArraySurfaceLoadStore = 2;
  public static final int cudaArrayCubemap = 4;
  public static final int cudaArrayTextureGather = 8;
  public static final int cudaArrayColorAttachment = 32;
  public static final int cudaArraySparse = 64;
  public static final int cudaIpcMemLazyEnablePeerAccess = 1;
  public static final int cudaStreamCallbackNonblocking = 0;
  public static final int cudaStreamCallbackBlocking = 1;
  public static final int cudaSurfaceType1D = 1;
  public static final int cudaSurfaceType2D = 2;
  public static final int cudaSurfaceType3D = 3;
  public static final int cudaSurfaceTypeCubemap = 12;
  public static final int cudaSurfaceType1DLayered = 241;
  public static final int cudaSurfaceType2DLayered = 242;
  public static final int cudaSurfaceTypeCubemapLayered = 252;
  public static final int cudaTextureType1D = 1;
  public static final int cudaTextureType2D = 2;
  public static final int cudaTextureType3D = 3;
  public static final int cudaTextureTypeCubemap = 12;
  public static final int cudaTextureType1DLayered = 241;
  public static final int cudaTextureType2DLayered = 242;
  public static final int cudaTextureTypeCubemapLayered = 252;
  public static final int cudaMemAttachGlobal = 1;
  public static final int cudaMemAttachHost = 2;
  public static final int cudaMemAttachSingle = 4;
  public static final int cudaOccupancyDefault = 0;
  public static final int cudaOccupancyDisableCachingOverride = 1;
  public static final int cudaCpuDeviceId = -1;
  public static final int cudaInvalidDeviceId = -2;
  public static final int cudaInitDeviceFlagsAreValid = 1;
  public static final int cudaCooperativeLaunchMultiDeviceNoPreSync = 1;
  public static final int cudaCooperativeLaunchMultiDeviceNoPostSync = 2;
  public static final int cudaArraySparsePropertiesSingleMipTail = 1;

  public static cudaStream_t cudaStreamLegacy = new cudaStream_t(1);
  public static cudaStream_t cudaStreamPerThread = new cudaStream_t(2);

  static final Library API =
      new Library(RuntimeOperations.FAILURES, cudaError.class, Library.Habit.KEEPS_LAST_ERROR);

  private JCuda() {}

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

  /** Gives the status of the calling thread's last failed runtime call, and forgets it. */
  public static int cudaGetLastError() {
    return API.lastError(/* forget= */ true);
  }

  /** Gives the status of the calling thread's last failed runtime call. */
  public static int cudaPeekAtLastError() {
    return API.lastError(/* forget= */ false);
  }

  /** Gives the name of a status's constant. */
  public static String cudaGetErrorName(int error) {
    return Names.ofConstant(cudaError.class, error, "unrecognized error code");
  }

  /** Describes a status, in the backend's words if the session is connected. Never connects. */
  public static String cudaGetErrorString(int error) {
    return ErrorText.describe(error);
  }

  // The generated methods go here.
}
