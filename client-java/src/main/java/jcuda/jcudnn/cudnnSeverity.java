package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** How grave an entry of the log is. */
public class cudnnSeverity {
  public static final int CUDNN_SEV_FATAL = 0;
  public static final int CUDNN_SEV_ERROR = 1;
  public static final int CUDNN_SEV_WARNING = 2;
  public static final int CUDNN_SEV_INFO = 3;

  private cudnnSeverity() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnSeverity.class, value);
  }
}
