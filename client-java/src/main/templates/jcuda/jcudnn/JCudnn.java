package jcuda.jcudnn;

import io.gpuwire.generated.DnnOperations;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Log;
import io.gpuwire.internal.Names;
import jcuda.LogLevel;

/** The cuDNN API. A null argument is C's null, except for an object to create. Thread-safe. */
public class JCudnn {
  public static final int CUDNN_MAJOR = 9;
  public static final int CUDNN_MINOR = 5;
  public static final int CUDNN_PATCHLEVEL = 0;
  public static final int CUDNN_VERSION = 9500;
  public static final int CUDNN_DIM_MAX = 8;
  public static final double CUDNN_BN_MIN_EPSILON = 0.0;
  public static final int CUDNN_SEV_ERROR_EN = 2;
  public static final int CUDNN_SEV_WARNING_EN = 4;
  public static final int CUDNN_SEV_INFO_EN = 8;
  public static final int CUDNN_ATTN_QUERYMAP_ALL_TO_ONE = 0;
  public static final int CUDNN_ATTN_QUERYMAP_ONE_TO_ONE = 1;
  public static final int CUDNN_ATTN_DISABLE_PROJ_BIASES = 0;
  public static final int CUDNN_ATTN_ENABLE_PROJ_BIASES = 2;
  public static final int CUDNN_ATTN_WKIND_COUNT = 8;

  static final Library API =
      new Library(DnnOperations.FAILURES, cudnnStatus.class, Library.Habit.PASSES_NULLS);

  private JCudnn() {}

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

  /** Gives the name of a status's constant. */
  public static String cudnnGetErrorString(int status) {
    return Names.ofConstant(cudnnStatus.class, status, "CUDNN_UNKNOWN_STATUS");
  }

  // The generated methods go here.
}
