package jcuda.driver;

import io.gpuwire.internal.Names;

/** The memory that an array with deferred mapping needs. */
public class CUDA_ARRAY_MEMORY_REQUIREMENTS {
  public long size;
  public long alignment;

  public CUDA_ARRAY_MEMORY_REQUIREMENTS() {}

  @Override
  public String toString() {
    return Names.ofStruct(this);
  }
}
