package jcuda.driver;

import io.gpuwire.internal.Names;

/** The size and element format of an array of up to three dimensions. */
public class CUDA_ARRAY3D_DESCRIPTOR {
  public long Width;
  public long Height;
  public long Depth;
  public int Format;
  public int NumChannels;
  public int Flags;

  public CUDA_ARRAY3D_DESCRIPTOR() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
