package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** Where physical memory lies, and how it can be shared. */
public class CUmemAllocationProp {
  public int type;
  public int requestedHandleTypes;
  public CUmemLocation location = new CUmemLocation();
  public Pointer win32HandleMetaData;
  public final CUmemAllocationProp_allocFlags allocFlags = new CUmemAllocationProp_allocFlags();

  public CUmemAllocationProp() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
