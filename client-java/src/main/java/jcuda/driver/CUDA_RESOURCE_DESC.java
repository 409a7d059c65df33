package jcuda.driver;

import io.gpuwire.internal.Names;

/** The memory behind a texture or a surface. Only the members for its {@code resType} count. */
public class CUDA_RESOURCE_DESC {
  public int resType;
  public int flags;
  public CUarray array_hArray = new CUarray();
  public CUmipmappedArray mipmap_hMipmappedArray = new CUmipmappedArray();
  public CUdeviceptr linear_devPtr = new CUdeviceptr();
  public int linear_format;
  public int linear_numChannels;
  public long linear_sizeInBytes;
  public CUdeviceptr pitch2D_devPtr = new CUdeviceptr();
  public int pitch2D_format;
  public int pitch2D_numChannels;
  public long pitch2D_width;
  public long pitch2D_height;
  public long pitch2D_pitchInBytes;

  public CUDA_RESOURCE_DESC() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Resource", this);
  }
}
