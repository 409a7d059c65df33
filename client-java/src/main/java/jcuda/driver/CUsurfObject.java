package jcuda.driver;

import jcuda.NativePointerObject;

/** The driver API's name for a {@link jcuda.runtime.cudaSurfaceObject}. */
public class CUsurfObject extends NativePointerObject {
  public CUsurfObject() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
