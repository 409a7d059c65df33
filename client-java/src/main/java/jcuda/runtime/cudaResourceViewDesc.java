package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The format in which a texture sees an array, and the part that it sees. */
public class cudaResourceViewDesc {
  public int format;
  public long width;
  public long height;
  public long depth;
  public int firstMipmapLevel;
  public int lastMipmapLevel;
  public int firstLayer;
  public int lastLayer;

  public cudaResourceViewDesc() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Resource view", this);
  }
}
