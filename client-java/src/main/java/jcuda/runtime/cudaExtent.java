package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The size of a box. Its width counts elements if an array is involved, and else bytes. */
public class cudaExtent {
  public long width;
  public long height;
  public long depth;

  public cudaExtent() {}

  public cudaExtent(int width, int height, int depth) {
    this.width = width;
    this.height = height;
    this.depth = depth;
  }

  public cudaExtent(long width, long height, long depth) {
    this.width = width;
    this.height = height;
    this.depth = depth;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
