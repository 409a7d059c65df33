package jcuda.jcudnn;

import io.gpuwire.internal.Names;

/** The settings by which an engine is tuned. */
public class cudnnBackendKnobType {
  public static final int CUDNN_KNOB_TYPE_SPLIT_K = 0;
  public static final int CUDNN_KNOB_TYPE_SWIZZLE = 1;
  public static final int CUDNN_KNOB_TYPE_TILE_SIZE = 2;
  public static final int CUDNN_KNOB_TYPE_USE_TEX = 3;
  public static final int CUDNN_KNOB_TYPE_EDGE = 4;
  public static final int CUDNN_KNOB_TYPE_KBLOCK = 5;
  public static final int CUDNN_KNOB_TYPE_LDGA = 6;
  public static final int CUDNN_KNOB_TYPE_LDGB = 7;
  public static final int CUDNN_KNOB_TYPE_CHUNK_K = 8;
  public static final int CUDNN_KNOB_TYPE_SPLIT_H = 9;
  public static final int CUDNN_KNOB_TYPE_WINO_TILE = 10;
  public static final int CUDNN_KNOB_TYPE_MULTIPLY = 11;
  public static final int CUDNN_KNOB_TYPE_SPLIT_K_BUF = 12;
  public static final int CUDNN_KNOB_TYPE_TILEK = 13;
  public static final int CUDNN_KNOB_TYPE_STAGES = 14;
  public static final int CUDNN_KNOB_TYPE_REDUCTION_MODE = 15;
  public static final int CUDNN_KNOB_TYPE_CTA_SPLIT_K_MODE = 16;
  public static final int CUDNN_KNOB_TYPE_SPLIT_K_SLC = 17;
  public static final int CUDNN_KNOB_TYPE_IDX_MODE = 18;
  public static final int CUDNN_KNOB_TYPE_SLICED = 19;
  public static final int CUDNN_KNOB_TYPE_SPLIT_RS = 20;
  public static final int CUDNN_KNOB_TYPE_SINGLEBUFFER = 21;
  public static final int CUDNN_KNOB_TYPE_LDGC = 22;
  public static final int CUDNN_KNOB_TYPE_SPECFILT = 23;
  public static final int CUDNN_KNOB_TYPE_KERNEL_CFG = 24;
  public static final int CUDNN_KNOB_TYPE_WORKSPACE = 25;
  public static final int CUDNN_KNOB_TYPE_TILE_CGA = 26;
  public static final int CUDNN_KNOB_TYPE_TILE_CGA_M = 27;
  public static final int CUDNN_KNOB_TYPE_TILE_CGA_N = 28;
  public static final int CUDNN_KNOB_TYPE_BLOCK_SIZE = 29;
  public static final int CUDNN_KNOB_TYPE_OCCUPANCY = 30;
  public static final int CUDNN_KNOB_TYPE_ARRAY_SIZE_PER_THREAD = 31;
  public static final int CUDNN_KNOB_TYPE_NUM_C_PER_BLOCK = 32;
  public static final int CUDNN_KNOB_TYPE_SPLIT_COLS = 33;
  public static final int CUDNN_KNOB_TYPE_TILE_ROWS = 34;
  public static final int CUDNN_KNOB_TYPE_TILE_COLS = 35;
  public static final int CUDNN_KNOB_TYPE_LOAD_SIZE = 36;
  public static final int CUDNN_KNOB_TYPE_COUNTS = 37;

  private cudnnBackendKnobType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudnnBackendKnobType.class, value);
  }
}
