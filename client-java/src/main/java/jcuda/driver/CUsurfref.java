package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a module's surface reference. It is null until a call fills it in. */
public class CUsurfref extends NativePointerObject {
  public CUsurfref() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
