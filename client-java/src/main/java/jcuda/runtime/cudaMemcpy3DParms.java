package jcuda.runtime;

import io.gpuwire.internal.Names;

/** A copy of a box. Each side is an array or a pointer, and not both. */
public class cudaMemcpy3DParms {
  public cudaArray srcArray = new cudaArray();
  public cudaPos srcPos = new cudaPos();
  public cudaPitchedPtr srcPtr = new cudaPitchedPtr();
  public cudaArray dstArray = new cudaArray();
  public cudaPos dstPos = new cudaPos();
  public cudaPitchedPtr dstPtr = new cudaPitchedPtr();
  public cudaExtent extent = new cudaExtent();
  public int kind;

  public cudaMemcpy3DParms() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("3D copy", this);
  }
}
