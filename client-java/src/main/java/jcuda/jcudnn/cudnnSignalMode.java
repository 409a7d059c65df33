package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** Whether a graph's operation sets a flag or waits for it. */
public class cudnnSignalMode {
  public static final int CUDNN_SIGNAL_SET = 0;
  public static final int CUDNN_SIGNAL_WAIT = 1;

  private cudnnSignalMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnSignalMode.class, value);
  }
}
