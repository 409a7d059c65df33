package jcuda.driver;

import io.gpuwire.internal.Names;

/** A place where memory can lie, such as a device. */
public class CUmemLocation {
  public int type;
  public int id;

  public CUmemLocation() {}

  public CUmemLocation(int type, int id) {
    this.type = type;
    this.id = id;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
