package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** Where a pool's memory lies, and how it can be shared. */
public class CUmemPoolProps {
  public int allocType;
  public int handleTypes;
  public CUmemLocation location = new CUmemLocation();
  public Pointer win32SecurityAttributes;

  public CUmemPoolProps() {}

  public CUmemPoolProps(
      int allocType, int handleTypes, CUmemLocation location, Pointer win32SecurityAttributes) {
    this.allocType = allocType;
    this.handleTypes = handleTypes;
    this.location = location;
    this.win32SecurityAttributes = win32SecurityAttributes;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
