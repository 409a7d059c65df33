package jcuda.driver;

import io.gpuwire.internal.Names;

/** What can be asked about the link between two devices. */
public class CUdevice_P2PAttribute {
  public static final int CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK = 1;
  public static final int CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED = 2;
  public static final int CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED = 3;
  public static final int CU_DEVICE_P2P_ATTRIBUTE_ACCESS_ACCESS_SUPPORTED = 4;
  public static final int CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED = 4;

  private CUdevice_P2PAttribute() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUdevice_P2PAttribute.class, value);
  }
}
