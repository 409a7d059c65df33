package jcuda.driver;

import io.gpuwire.internal.Names;

/** The format, levels and layers in which a texture sees its array. */
public class CUDA_RESOURCE_VIEW_DESC {
  public int format;
  public long width;
  public long height;
  public long depth;
  public int firstMipmapLevel;
  public int lastMipmapLevel;
  public int firstLayer;
  public int lastLayer;

  public CUDA_RESOURCE_VIEW_DESC() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Resource view", this);
  }
}
