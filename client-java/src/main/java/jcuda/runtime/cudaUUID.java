package jcuda.runtime;

import io.gpuwire.internal.Names;

/** A device's unique identifier. */
public class cudaUUID {
  public byte[] bytes = new byte[16];

  public cudaUUID() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
