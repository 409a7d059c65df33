package jcuda.runtime;

import io.gpuwire.internal.Names;

/** What {@code cudaMemRangeGetAttribute} can be asked. */
public class cudaMemRangeAttribute {
  public static final int cudaMemRangeAttributeReadMostly = 1;
  public static final int cudaMemRangeAttributePreferredLocation = 2;
  public static final int cudaMemRangeAttributeAccessedBy = 3;
  public static final int cudaMemRangeAttributeLastPrefetchLocation = 4;

  private cudaMemRangeAttribute() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaMemRangeAttribute.class, value);
  }
}
