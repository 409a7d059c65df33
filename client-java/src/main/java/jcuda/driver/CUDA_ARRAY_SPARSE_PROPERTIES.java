package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a sparse array is divided into tiles. */
public class CUDA_ARRAY_SPARSE_PROPERTIES {
  public CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent tileExtent =
      new CUDA_ARRAY_SPARSE_PROPERTIES_tileExtent();
  public int miptailFirstLevel;
  public long miptailSize;
  public int flags;

  public CUDA_ARRAY_SPARSE_PROPERTIES() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
