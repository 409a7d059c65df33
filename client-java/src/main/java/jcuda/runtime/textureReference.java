package jcuda.runtime;

import io.gpuwire.internal.Names;
import jcuda.NativePointerObject;

/** Would describe a texture reference. The calls that take it are not supported. */
public class textureReference extends NativePointerObject {
  public int normalized;
  public int filterMode;
  public int[] addressMode = new int[3];
  public cudaChannelFormatDesc channelDesc;
  public int sRGB;
  public int maxAnisotropy;
  public int mipmapFilterMode;
  public float mipmapLevelBias;
  public float minMipmapLevelClamp;
  public float maxMipmapLevelClamp;
  public int disableTrilinearOptimization;

  public textureReference() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
