package jcuda.driver;

import jcuda.NativePointerObject;

/** Would name another API's semaphore, which cannot cross a network. */
public class CUexternalSemaphore extends NativePointerObject {
  public CUexternalSemaphore() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
