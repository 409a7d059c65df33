package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How a sparse array is divided into tiles. */
public class cudaArraySparseProperties {
  public cudaArraySparseProperties_tileExtent tileExtent =
      new cudaArraySparseProperties_tileExtent();
  public int miptailFirstLevel;
  public long miptailSize;
  public int flags;

  public cudaArraySparseProperties() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
