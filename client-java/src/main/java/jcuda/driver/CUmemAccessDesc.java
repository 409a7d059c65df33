package jcuda.driver;

import io.gpuwire.internal.Names;

/** What one location may do with a range of memory. */
public class CUmemAccessDesc {
  public CUmemLocation location = new CUmemLocation();
  public int flags;

  public CUmemAccessDesc() {}

  public CUmemAccessDesc(CUmemLocation location, int flags) {
    this.location = location;
    this.flags = flags;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
