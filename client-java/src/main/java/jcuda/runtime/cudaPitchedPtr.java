package jcuda.runtime;

import io.gpuwire.internal.Names;
import jcuda.Pointer;

/** Memory in rows that start {@code pitch} bytes apart, with {@code ysize} rows to a slice. */
public class cudaPitchedPtr {
  public Pointer ptr = new Pointer();
  public long pitch;
  public long xsize;
  public long ysize;

  public cudaPitchedPtr() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
