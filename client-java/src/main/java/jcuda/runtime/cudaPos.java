package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The corner of a box. */
public class cudaPos {
  public long x;
  public long y;
  public long z;

  public cudaPos() {}

  public cudaPos(long x, long y, long z) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
