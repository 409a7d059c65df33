package jcuda.driver;

import jcuda.NativePointerObject;

/** Names a module's texture reference. It is null until a call fills it in. */
public class CUtexref extends NativePointerObject {
  public CUtexref() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
