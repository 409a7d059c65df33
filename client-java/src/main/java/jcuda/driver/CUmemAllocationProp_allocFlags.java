package jcuda.driver;

import io.gpuwire.internal.Names;

/** The special uses of physical memory. */
public class CUmemAllocationProp_allocFlags {
  public byte compressionType;
  public byte gpuDirectRDMACapable;
  public short usage;

  public CUmemAllocationProp_allocFlags() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
