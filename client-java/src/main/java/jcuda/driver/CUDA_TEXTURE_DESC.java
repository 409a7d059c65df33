package jcuda.driver;

import io.gpuwire.internal.Names;

/** How a texture is sampled. */
public class CUDA_TEXTURE_DESC {
  public int[] addressMode = new int[3];
  public int filterMode;
  public int flags;
  public int maxAnisotropy;
  public int mipmapFilterMode;
  public float mipmapLevelBias;
  public float minMipmapLevelClamp;
  public float maxMipmapLevelClamp;
  public float[] borderColor = new float[4];

  public CUDA_TEXTURE_DESC() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Texture", this);
  }
}
