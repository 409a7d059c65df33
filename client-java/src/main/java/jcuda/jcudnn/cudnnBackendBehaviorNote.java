package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** What an engine needs or does beside its arithmetic. */
public class cudnnBackendBehaviorNote {
  public static final int CUDNN_BEHAVIOR_NOTE_RUNTIME_COMPILATION = 0;
  public static final int CUDNN_BEHAVIOR_NOTE_REQUIRES_FILTER_INT8x32_REORDER = 1;
  public static final int CUDNN_BEHAVIOR_NOTE_REQUIRES_BIAS_INT8x32_REORDER = 2;
  public static final int CUDNN_BEHAVIOR_NOTE_SUPPORTS_CUDA_GRAPH_NATIVE_API = 3;
  public static final int CUDNN_BEHAVIOR_NOTE_TYPE_COUNT = 4;

  private cudnnBackendBehaviorNote() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendBehaviorNote.class, value);
  }
}
