package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The elements in a tile of a sparse array. */
public class cudaArraySparseProperties_tileExtent {
  public int width;
  public int height;
  public int depth;

  public cudaArraySparseProperties_tileExtent() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
