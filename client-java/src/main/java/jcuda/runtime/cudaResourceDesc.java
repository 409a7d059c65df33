package jcuda.runtime;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** The memory behind a texture or a surface. Only the members for its {@code resType} count. */
public class cudaResourceDesc {
  public int resType;
  public cudaArray array_array = new cudaArray();
  public cudaMipmappedArray mipmap_mipmap = new cudaMipmappedArray();
  public Pointer linear_devPtr = new Pointer();
  public cudaChannelFormatDesc linear_desc = new cudaChannelFormatDesc();
  public long linear_sizeInBytes;
  public Pointer pitch2D_devPtr = new Pointer();
  public cudaChannelFormatDesc pitch2D_desc = new cudaChannelFormatDesc();
  public long pitch2D_width;
  public long pitch2D_height;
  public long pitch2D_pitchInBytes;

  public cudaResourceDesc() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Resource", this);
  }
}
