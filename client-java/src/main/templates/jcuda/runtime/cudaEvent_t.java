package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUevent;

/** Names an event on the server. It is null until a call creates one. */
public class cudaEvent_t extends NativePointerObject {
  public cudaEvent_t() {}

  /** Names the same event. */
  public cudaEvent_t(CUevent event) {
    super(event);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
