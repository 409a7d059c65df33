package jcuda.driver;

import io.gpuwire.internal.Names;

/** The attributes of a stream. */
public class CUstreamAttrID {
  public static final int CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW = 1;
  public static final int CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY = 3;

  private CUstreamAttrID() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUstreamAttrID.class, value);
  }
}
