package jcuda.driver;

import jcuda.NativePointerObject;
import jcuda.runtime.cudaGraphicsResource;

/** The driver API's name for a {@link cudaGraphicsResource}. */
public class CUgraphicsResource extends NativePointerObject {
  public CUgraphicsResource() {}

  /** Names the same object. */
  public CUgraphicsResource(cudaGraphicsResource other) {
    super(other);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
