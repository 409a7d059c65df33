package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a loaded module on the server. It is null until a call loads one. */
public class CUmodule extends NativePointerObject {
  public CUmodule() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
