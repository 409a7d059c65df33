package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The memory that an array with deferred mapping needs. */
public class cudaArrayMemoryRequirements {
  public long size;
  public long alignment;

  public cudaArrayMemoryRequirements() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
