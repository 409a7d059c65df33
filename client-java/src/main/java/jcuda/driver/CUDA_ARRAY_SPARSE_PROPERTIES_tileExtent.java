package jcuda.driver;

import io.gpuwire.internal.Names;

/** The size of a sparse array's tile, in elements. */
public class CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent {
  public int width;
  public int height;
  public int depth;

  public CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
