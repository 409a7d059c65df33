package jcuda.jcublas;

import io.gpuwire.generated.BlasOperations;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Log;
import io.gpuwire.internal.Names;
import jcuda.LogLevel;

/** The cuBLAS API with handles. Thread-safe. */
public class JCublas2 {

  static final Library API = new Library(BlasOperations.FAILURES, cublasStatus.class);

  private JCublas2() {}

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
  public static String cublasGetStatusName(int status) {
    return Names.ofConstant(cublasStatus.class, status, "unrecognized status");
  }

  /** Describes a status in a few words. */
  public static String cublasGetStatusString(int status) {
    return Names.inWords(cublasGetStatusName(status));
  }

  // The generated methods go here.
}
