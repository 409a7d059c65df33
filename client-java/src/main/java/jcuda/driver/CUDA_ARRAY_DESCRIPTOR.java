package jcuda.driver;

import io.gpuwire.internal.Names;

/** The size and element format of an array of one or two dimensions. */
public class CUDA_ARRAY_DESCRIPTOR {
  public long Width;
  public long Height;
  public int Format;
  public int NumChannels;

  public CUDA_ARRAY_DESCRIPTOR() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
