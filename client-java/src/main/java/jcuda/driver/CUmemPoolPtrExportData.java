package jcuda.driver;

import jcuda.NativePointerObject;

/** Would describe an allocation of an exported pool to another process. */
public class CUmemPoolPtrExportData extends NativePointerObject {
  public CUmemPoolPtrExportData() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
