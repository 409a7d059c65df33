package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The faces of a cube map. */
public class cudaGraphicsCubeFace {
  public static final int cudaGraphicsCubeFacePositiveX = 0;
  public static final int cudaGraphicsCubeFaceNegativeX = 1;
  public static final int cudaGraphicsCubeFacePositiveY = 2;
  public static final int cudaGraphicsCubeFaceNegativeY = 3;
  public static final int cudaGraphicsCubeFacePositiveZ = 4;
  public static final int cudaGraphicsCubeFaceNegativeZ = 5;

  private cudaGraphicsCubeFace() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaGraphicsCubeFace.class, value);
  }
}
