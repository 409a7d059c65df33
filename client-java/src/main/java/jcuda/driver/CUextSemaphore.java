package jcuda.driver;

import jcuda.NativePointerObject;

/** An older name of {@link CUexternalSemaphore}. */
public class CUextSemaphore extends NativePointerObject {
  public CUextSemaphore() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
