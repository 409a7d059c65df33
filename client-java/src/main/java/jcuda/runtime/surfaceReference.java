package jcuda.runtime;

import jcuda.NativePointerObject;

/** Would name a surface reference. The calls that take it are not supported. */
public class surfaceReference extends NativePointerObject {
  public surfaceReference() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
