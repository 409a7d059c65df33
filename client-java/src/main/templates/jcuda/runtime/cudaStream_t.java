package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUstream;

/** Names a stream on the server. It is null until a call creates one. */
public class cudaStream_t extends NativePointerObject {
  public cudaStream_t() {}

  /** Names the same stream. */
  public cudaStream_t(CUstream stream) {
    super(stream);
  }

  cudaStream_t(long id) {
    super(id);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
