package jcuda.driver;

import io.gpuwire.internal.Names;

/** A graph's node that fills device memory with one value. */
public class CUDA_MEMSET_NODE_PARAMS {
  public CUdeviceptr dst = new CUdeviceptr();
  public long pitch;
  public int value;
  public int elementSize;
  public long width;
  public long height;

  public CUDA_MEMSET_NODE_PARAMS() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Memset node", this);
  }
}
