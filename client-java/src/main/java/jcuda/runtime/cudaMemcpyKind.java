package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The directions of a copy. */
public class cudaMemcpyKind {
  public static final int cudaMemcpyHostToHost = 0;
  public static final int cudaMemcpyHostToDevice = 1;
  public static final int cudaMemcpyDeviceToHost = 2;
  public static final int cudaMemcpyDeviceToDevice = 3;
  public static final int cudaMemcpyDefault = 4;

  private cudaMemcpyKind() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaMemcpyKind.class, value);
  }
}
