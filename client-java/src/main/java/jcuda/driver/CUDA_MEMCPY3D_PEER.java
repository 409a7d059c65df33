package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** Like {@link CUDA_MEMCPY3D}, from one context to another. */
public class CUDA_MEMCPY3D_PEER {
  public long srcXInBytes;
  public long srcY;
  public long srcZ;
  public long srcLOD;
  public int srcMemoryType;
  public Pointer srcHost = new Pointer();
  public CUdeviceptr srcDevice = new CUdeviceptr();
  public CUarray srcArray = new CUarray();
  public CUcontext srcContext = new CUcontext();
  public long srcPitch;
  public long srcHeight;
  public long dstXInBytes;
  public long dstY;
  public long dstZ;
  public long dstLOD;
  public int dstMemoryType;
  public Pointer dstHost = new Pointer();
  public CUdeviceptr dstDevice = new CUdeviceptr();
  public CUarray dstArray = new CUarray();
  public CUcontext dstContext = new CUcontext();
  public long dstPitch;
  public long dstHeight;
  public long WidthInBytes;
  public long Height;
  public long Depth;

  public CUDA_MEMCPY3D_PEER() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("3D peer copy", this);
  }
}
