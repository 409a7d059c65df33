package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The heuristics that rank a graph's engines. */
public class cudnnBackendHeurMode {
  public static final int CUDNN_HEUR_MODE_INSTANT = 0;
  public static final int CUDNN_HEUR_MODE_B = 1;
  public static final int CUDNN_HEUR_MODE_FALLBACK = 2;
  public static final int CUDNN_HEUR_MODE_A = 3;
  public static final int CUDNN_HEUR_MODES_COUNT = 4;

  private cudnnBackendHeurMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendHeurMode.class, value);
  }
}
