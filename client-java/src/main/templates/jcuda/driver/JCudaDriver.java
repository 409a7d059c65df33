package jcuda.driver;

import io.gpuwire.generated.DriverOperations;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Log;
import jcuda.LogLevel;
import jcuda.NativePointerObject;
import jcuda.Pointer;
import jcuda.PointerAccess;

/** The CUDA driver API. Thread-safe. */
public class JCudaDriver {
  public static final int CUDA_VERSION = 12000;
  public static final int CU_MEMHOSTALLOC_PORTABLE = 1;
  public static final int CU_MEMHOSTALLOC_DEVICEMAP = 2;
  public static final int CU_MEMHOSTALLOC_WRITECOMBINED = 4;
  public static final int CU_MEMHOSTREGISTER_PORTABLE = 1;
  public static final int CU_MEMHOSTREGISTER_DEVICEMAP = 2;
  public static final int CU_MEMPEERREGISTER_DEVICEMAP = 2;
  public static final int CU_MEMHOSTREGISTER_IOMEMORY = 4;
  public static final int CU_MEMHOSTREGISTER_READ_ONLY = 8;
  public static final int CU_ARRAY_SPARSE_PROPERTIES_SINGLE_MIPTAIL = 1;
  public static final int CU_MEM_CREATE_USAGE_TILE_POOL = 1;
  public static final int CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_NO_PRE_LAUNCH_SYNC = 1;
  public static final int CUDA_COOPERATIVE_LAUNCH_MULTI_DEVICE_NO_POST_LAUNCH_SYNC = 2;
  public static final int CUDA_ARRAY3D_LAYERED = 1;
  public static final int CUDA_ARRAY3D_2DARRAY = 1;
  public static final int CUDA_ARRAY3D_SURFACE_LDST = 2;
  public static final int CUDA_ARRAY3D_CUBEMAP = 4;
  public static final int CUDA_ARRAY3D_TEXTURE_GATHER = 8;
  public static final int CUDA_ARRAY3D_DEPTH_TEXTURE = 16;
  public static final int CUDA_ARRAY3D_COLOR_ATTACHMENT = 32;
  public static final int CUDA_ARRAY3D_SPARSE = 64;
  public static final int CUDA_ARRAY3D_DEFERRED_MAPPING = 128;
  public static final int CU_PARAM_TR_DEFAULT = -1;
  public static final int CU_TRSA_OVERRIDE_FORMAT = 1;
  public static final int CU_TRSF_READ_AS_INTEGER = 1;
  public static final int CU_TRSF_NORMALIZED_COORDINATES = 2;
  public static final int CU_TRSF_SRGB = 16;
  public static final int CU_STREAM_CALLBACK_NONBLOCKING = 0;
  public static final int CU_STREAM_CALLBACK_BLOCKING = 1;
  public static final int CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION = 32;
  public static final int CU_COMPUTE_ACCELERATED_TARGET_BASE = 65536;

  public static final Pointer CU_LAUNCH_PARAM_END = null;
  public static final Pointer CU_LAUNCH_PARAM_BUFFER_POINTER = holding(new Pointer(), 1);
  public static final Pointer CU_LAUNCH_PARAM_BUFFER_SIZE = holding(new Pointer(), 2);
  public static final CUdevice CU_DEVICE_CPU = holding(new CUdevice(), -1);
  public static final CUdevice CU_DEVICE_INVALID = holding(new CUdevice(), -2);
  public static final CUstream CU_STREAM_LEGACY = holding(new CUstream(), 1);
  public static final CUstream CU_STREAM_PER_THREAD = holding(new CUstream(), 2);

  static final Library API = new Library(DriverOperations.FAILURES, CUresult.class);

  private JCudaDriver() {}

  private static <T extends NativePointerObject> T holding(T object, long value) {
    PointerAccess.setAddress(object, value);
    return object;
  }

  /** The libraries share one log, which only {@code LOG_QUIET} silences. */
  public static void setLogLevel(LogLevel level) {
    Log.setLevel(level);
  }

  /** Chooses whether this class throws {@link jcuda.CudaException} for every status but success. */
  public static void setExceptionsEnabled(boolean enabled) {
    API.setExceptionsEnabled(enabled);
  }

  /** Rounds up to a multiple of {@code alignment}, which is a power of two. */
  public static int align(int value, int alignment) {
    return (value + alignment - 1) & -alignment;
  }

  // The generated methods go here.
}
