package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a recurrent network also runs backwards in time. */
public class cudnnDirectionMode {
  public static final int CUDNN_UNIDIRECTIONAL = 0;
  public static final int CUDNN_BIDIRECTIONAL = 1;

  private cudnnDirectionMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnDirectionMode.class, value);
  }
}
