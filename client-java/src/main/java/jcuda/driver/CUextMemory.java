package jcuda.driver;

import jcuda.NativePointerObject;

/** An older name of {@link CUexternalMemory}. */
public class CUextMemory extends NativePointerObject {
  public CUextMemory() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
