package jcuda.jcudnn;

import jcuda.NativePointerObject;

/** JCuda 11 declares it, but no method takes one: an algorithm is an {@code int}. */
public class cudnnAlgorithm extends NativePointerObject {
  public cudnnAlgorithm() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
