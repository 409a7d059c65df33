package jcuda.driver;

import jcuda.NativePointerObject;
import jcuda.runtime.cudaEvent_t;

/** The driver API's name for a {@link cudaEvent_t}. */
public class CUevent extends NativePointerObject {
  public CUevent() {}

  /** Names the same event. */
  public CUevent(cudaEvent_t event) {
    super(event);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
