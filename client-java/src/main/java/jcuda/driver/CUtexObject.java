package jcuda.driver;

import jcuda.NativePointerObject;

/** The driver API's name for a {@link jcuda.runtime.cudaTextureObject}. */
public class CUtexObject extends NativePointerObject {
  public CUtexObject() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
