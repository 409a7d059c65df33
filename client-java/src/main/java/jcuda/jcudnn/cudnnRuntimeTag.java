package jcuda.jcudnn;

import jcuda.NativePointerObject;

/** A parameter that cuDNN reserves and never uses. */
public class cudnnRuntimeTag extends NativePointerObject {
  public cudnnRuntimeTag() {}

  @Override
  public String toString() {
    return "cudnnRuntimeTag[nativePointer=0x" + Long.toHexString(getNativePointer()) + "]";
  }
}
