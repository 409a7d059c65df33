package jcuda.runtime;

import io.gpuwire.internal.Names;

/** What kind of memory a pointer names. */
public class cudaMemoryType {
  public static final int cudaMemoryTypeUnregistered = 0;
  public static final int cudaMemoryTypeHost = 1;
  public static final int cudaMemoryTypeDevice = 2;
  public static final int cudaMemoryTypeManaged = 3;

  private cudaMemoryType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaMemoryType.class, value);
  }
}
