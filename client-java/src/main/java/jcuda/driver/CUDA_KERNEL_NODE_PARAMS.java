package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** A graph's node that launches a kernel. */
public class CUDA_KERNEL_NODE_PARAMS {
  public CUfunction func = new CUfunction();
  public int gridDimX;
  public int gridDimY;
  public int gridDimZ;
  public int blockDimX;
  public int blockDimY;
  public int blockDimZ;
  public int sharedMemBytes;
  public Pointer kernelParams;
  public Pointer extra;

  public CUDA_KERNEL_NODE_PARAMS() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Kernel node", this);
  }
}
