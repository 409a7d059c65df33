package jcuda.driver;

import jcuda.NativePointerObject;

/** The driver API's name for a {@link jcuda.runtime.cudaMipmappedArray}. */
public class CUmipmappedArray extends NativePointerObject {
  public CUmipmappedArray() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
