package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a link in progress on the server. It is null until a call creates one. */
public class CUlinkState extends NativePointerObject {
  public CUlinkState() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
