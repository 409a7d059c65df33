package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The hints that {@code cudaMemAdvise} takes. */
public class cudaMemoryAdvise {
  public static final int cudaMemAdviseSetReadMostly = 1;
  public static final int cudaMemAdviseUnsetReadMostly = 2;
  public static final int cudaMemAdviseSetPreferredLocation = 3;
  public static final int cudaMemAdviseUnsetPreferredLocation = 4;
  public static final int cudaMemAdviseSetAccessedBy = 5;
  public static final int cudaMemAdviseUnsetAccessedBy = 6;

  private cudaMemoryAdvise() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaMemoryAdvise.class, value);
  }
}
