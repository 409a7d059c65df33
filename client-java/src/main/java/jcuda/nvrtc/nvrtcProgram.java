package jcuda.nvrtc;

import jcuda.NativePointerObject;

/** Names a program to be compiled on the server. It is null until a call creates one. */
public class nvrtcProgram extends NativePointerObject {
  // Headers are looked for beside it.
  String name = "";

  public nvrtcProgram() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
