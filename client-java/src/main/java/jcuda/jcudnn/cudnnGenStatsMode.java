package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The statistics that a graph's operation gathers. */
public class cudnnGenStatsMode {
  public static final int CUDNN_GENSTATS_SUM_SQSUM = 0;

  private cudnnGenStatsMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnGenStatsMode.class, value);
  }
}
