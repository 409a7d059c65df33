package jcuda.driver;

import io.gpuwire.internal.Names;

/** A device's properties, in the form that predates {@link CUdevice_attribute}. */
public class CUdevprop {
  public int maxThreadsPerBlock;
  public int[] maxThreadsDim = new int[3];
  public int[] maxGridSize = new int[3];
  public int sharedMemPerBlock;
  public int totalConstantMemory;
  public int SIMDWidth;
  public int memPitch;
  public int regsPerBlock;
  public int clockRate;
  public int textureAlign;

  public CUdevprop() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Device properties", this);
  }
}
