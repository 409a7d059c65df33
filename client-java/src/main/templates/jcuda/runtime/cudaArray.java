package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUarray;

/** Names an array on the server. It is null until a call creates one. */
public class cudaArray extends NativePointerObject {
  public cudaArray() {}

  /** Names the same array. */
  public cudaArray(CUarray array) {
    super(array);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
