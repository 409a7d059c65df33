package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** One device's part of a cooperative launch on several. */
public class CUDA_LAUNCH_PARAMS {
  public CUfunction function = new CUfunction();
  public int gridDimX;
  public int gridDimY;
  public int gridDimZ;
  public int blockDimX;
  public int blockDimY;
  public int blockDimZ;
  public int sharedMemBytes;
  public CUstream hStream = new CUstream();
  public Pointer kernelParams;

  public CUDA_LAUNCH_PARAMS() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("Launch", this);
  }
}
