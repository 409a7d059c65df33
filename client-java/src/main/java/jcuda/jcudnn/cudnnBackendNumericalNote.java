package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** What may affect the precision of an engine's results. */
public class cudnnBackendNumericalNote {
  public static final int CUDNN_NUMERICAL_NOTE_TENSOR_CORE = 0;
  public static final int CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS = 1;
  public static final int CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION = 2;
  public static final int CUDNN_NUMERICAL_NOTE_FFT = 3;
  public static final int CUDNN_NUMERICAL_NOTE_NONDETERMINISTIC = 4;
  public static final int CUDNN_NUMERICAL_NOTE_WINOGRAD = 5;
  public static final int CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4 = 6;
  public static final int CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6 = 7;
  public static final int CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13 = 8;
  public static final int CUDNN_NUMERICAL_NOTE_STRICT_NAN_PROP = 9;
  public static final int CUDNN_NUMERICAL_NOTE_TYPE_COUNT = 10;

  private cudnnBackendNumericalNote() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendNumericalNote.class, value);
  }
}
