package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a query of runtime errors waits for the stream. */
public class cudnnErrQueryMode {
  public static final int CUDNN_ERRQUERY_RAWCODE = 0;
  public static final int CUDNN_ERRQUERY_NONBLOCKING = 1;
  public static final int CUDNN_ERRQUERY_BLOCKING = 2;

  private cudnnErrQueryMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnErrQueryMode.class, value);
  }
}
