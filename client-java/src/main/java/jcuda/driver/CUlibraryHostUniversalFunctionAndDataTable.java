package jcuda.driver;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** The host's tables of a {@link CUlibrary}'s functions and data. */
public class CUlibraryHostUniversalFunctionAndDataTable {
  public Pointer functionTable = new Pointer();
  public long functionWindowSize;
  public Pointer dataTable = new Pointer();
  public long dataWindowSize;

  public CUlibraryHostUniversalFunctionAndDataTable() {}

  public CUlibraryHostUniversalFunctionAndDataTable(
      Pointer functionTable, long functionWindowSize, Pointer dataTable, long dataWindowSize) {
    this.functionTable = functionTable;
    this.functionWindowSize = functionWindowSize;
    this.dataTable = dataTable;
    this.dataWindowSize = dataWindowSize;
  }

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
