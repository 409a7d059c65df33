package jcuda.runtime;

import io.gpuwire.internal.Names;

/** How a texture is sampled. */
public class cudaTextureDesc {
  public int[] addressMode = new int[3];
  public int filterMode;
  public int readMode;
  public int sRGB;
  public float[] borderColor = new float[4];
  public int normalizedCoords;
  public int maxAnisotropy;
  public int mipmapFilterMode;
  public float mipmapLevelBias;
  public float minMipmapLevelClamp;
  public float maxMipmapLevelClamp;
  public int disableTrilinearOptimization;
  public int seamlessCubemap;

  public cudaTextureDesc() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Texture", this);
  }
}
