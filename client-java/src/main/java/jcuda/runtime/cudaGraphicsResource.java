package jcuda.runtime;

import jcuda.NativePointerObject;
import jcuda.driver.CUgraphicsResource;

/** Would name an OpenGL object. The calls that take it are not supported. */
public class cudaGraphicsResource extends NativePointerObject {
  public cudaGraphicsResource() {}

  /** Names the same object. */
  public cudaGraphicsResource(CUgraphicsResource other) {
    super(other);
  }

  @Override
  public String toString() {
    return super.toString();
  }
}
