package jcuda.nvrtc;

import io.gpuwire.generated.NvrtcOperations;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Log;
import jcuda.LogLevel;

/** NVRTC, which compiles CUDA C++ on the server. Thread-safe. */
public class JNvrtc {
  static final Library API = new Library(NvrtcOperations.FAILURES, nvrtcResult.class);

  private JNvrtc() {}

  /** The libraries share one log, which only {@code LOG_QUIET} silences. */
  public static void setLogLevel(LogLevel level) {
    Log.setLevel(level);
  }

  /** Chooses whether this class throws {@link jcuda.CudaException} for every status but success. */
  public static void setExceptionsEnabled(boolean enabled) {
    API.setExceptionsEnabled(enabled);
  }

  // The generated methods go here.
}
