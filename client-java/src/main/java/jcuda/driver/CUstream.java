package jcuda.driver;

import jcuda.NativePointerObject;
import jcuda.runtime.cudaStream_t;

/** The driver API's name for a {@link cudaStream_t}. */
public class CUstream extends NativePointerObject {
  public CUstream() {}

  /** Names the same stream. */
  public CUstream(cudaStream_t stream) {
    super(stream);
  }

  CUstream(long id) {
    super(id);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
