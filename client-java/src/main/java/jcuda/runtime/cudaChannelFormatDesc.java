package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The bits in each of an element's channels, and their {@link cudaChannelFormatKind}. */
public class cudaChannelFormatDesc {
  public int x;
  public int y;
  public int z;
  public int w;
  public int f;

  public cudaChannelFormatDesc() {}

  public cudaChannelFormatDesc(int x, int y, int z, int w, int f) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
    this.f = f;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
