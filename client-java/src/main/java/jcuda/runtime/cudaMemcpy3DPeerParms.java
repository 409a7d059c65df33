package jcuda.runtime;

import io.gpuwire.internal.Names;

/** A copy of a box between devices. Each side is an array or a pointer, and not both. */
public class cudaMemcpy3DPeerParms {
  public cudaArray srcArray = new cudaArray();
  public cudaPos srcPos = new cudaPos();
  public cudaPitchedPtr srcPtr = new cudaPitchedPtr();
  public int srcDevice;
  public cudaArray dstArray = new cudaArray();
  public cudaPos dstPos = new cudaPos();
  public cudaPitchedPtr dstPtr = new cudaPitchedPtr();
  public int dstDevice;
  public cudaExtent extent = new cudaExtent();

  public cudaMemcpy3DPeerParms() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }

  /** Lists the members, one to a line. */
  public String toFormattedString() {
    return Names.inLines("3D copy between devices", this);
  }
}
