package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The formats of a profiler's log. */
public class cudaOutputMode {
  public static final int cudaKeyValuePair = 0;
  public static final int cudaCSV = 1;

  private cudaOutputMode() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaOutputMode.class, value);
  }
}
