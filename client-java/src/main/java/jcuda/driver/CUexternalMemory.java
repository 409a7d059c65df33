package jcuda.driver;

import jcuda.NativePointerObject;

/** Would name another API's memory, which cannot cross a network. */
public class CUexternalMemory extends NativePointerObject {
  public CUexternalMemory() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
