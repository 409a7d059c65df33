package jcuda.driver;

import io.gpuwire.internal.Names;

/** A device's unique identifier. */
public class CUuuid {
  public byte[] bytes = new byte[16];

  public CUuuid() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
