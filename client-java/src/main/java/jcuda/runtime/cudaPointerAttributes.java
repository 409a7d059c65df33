package jcuda.runtime;

import jcuda.Pointer;

/** What {@link JCuda#cudaPointerGetAttributes} finds. */
public class cudaPointerAttributes {
  /** Like {@link #type}, but managed memory counts as the device's. */
  public int memoryType;

  /** A {@link cudaMemoryType}. */
  public int type;

  public int device;
  public Pointer devicePointer = new Pointer();
  public Pointer hostPointer = new Pointer();
  public int isManaged;

  public cudaPointerAttributes() {}

  @Override
  public String toString() {
    return "cudaPointerAttributes[type="
        + cudaMemoryType.stringFor(type)
        + ",device="
        + device
        + ",devicePointer="
        + devicePointer
        + ",hostPointer="
        + hostPointer
        + "]";
  }
}
