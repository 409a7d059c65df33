package jcuda.runtime;

import io.gpuwire.internal.Names;

/** What {@code cudaDeviceGetP2PAttribute} can be asked. */
public class cudaDeviceP2PAttr {
  public static final int cudaDevP2PAttrPerformanceRank = 1;
  public static final int cudaDevP2PAttrAccessSupported = 2;
  public static final int cudaDevP2PAttrNativeAtomicSupported = 3;

  private cudaDeviceP2PAttr() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaDeviceP2PAttr.class, value);
  }
}
