package jcuda.driver;

import jcuda.NativePointerObject;
import jcuda.runtime.cudaArray;

/** The driver API's name for a {@link cudaArray}. */
public class CUarray extends NativePointerObject {
  public CUarray() {}

  /** Names the same array. */
  public CUarray(cudaArray array) {
    super(array);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
