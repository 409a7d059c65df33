package jcuda.driver;

import jcuda.Pointer;

/** The driver API's type for a device address. It is null until a call fills it in. */
public class CUdeviceptr extends Pointer {
  public CUdeviceptr() {}

  protected CUdeviceptr(CUdeviceptr other) {
    super(other);
  }

  /** Points {@code byteOffset} bytes beyond {@code other}. */
  protected CUdeviceptr(CUdeviceptr other, long byteOffset) {
    super(other, byteOffset);
  }

  @Override
  public CUdeviceptr withByteOffset(long byteOffset) {
    return new CUdeviceptr(this, byteOffset);
  }

  @Override
  public String toString() {
    return "CUdeviceptr[nativePointer=0x"
        + Long.toHexString(getNativePointer())
        + ",byteOffset="
        + getByteOffset()
        + "]";
  }
}
