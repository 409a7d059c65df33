package jcuda.runtime;

import io.gpuwire.internal.Names;

/** The widths of shared memory's banks. */
public class cudaSharedMemConfig {
  public static final int cudaSharedMemBankSizeDefault = 0;
  public static final int cudaSharedMemBankSizeFourByte = 1;
  public static final int cudaSharedMemBankSizeEightByte = 2;

  private cudaSharedMemConfig() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cudaSharedMemConfig.class, value);
  }
}
