package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** A copy of a rectangle. Each side's {@link CUmemorytype} says which of its members count. */
public class CUDA_MEMCPY2D {
  public long srcXInBytes;
  public long srcY;
  public int srcMemoryType;
  public Pointer srcHost = new Pointer();
  public CUdeviceptr srcDevice = new CUdeviceptr();
  public CUarray srcArray = new CUarray();
  public long srcPitch;
  public long dstXInBytes;
  public long dstY;
  public int dstMemoryType;
  public Pointer dstHost = new Pointer();
  public CUdeviceptr dstDevice = new CUdeviceptr();
  public CUarray dstArray = new CUarray();
  public long dstPitch;
  public long WidthInBytes;
  public long Height;

  public CUDA_MEMCPY2D() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("2D copy", this);
  }
}
