package jcuda.driver;

import io.gpuwire.internal.Names;

/** What can be asked about an address. */
public class CUpointer_attribute {
  public static final int CU_POINTER_ATTRIBUTE_CONTEXT = 1;
  public static final int CU_POINTER_ATTRIBUTE_MEMORY_TYPE = 2;
  public static final int CU_POINTER_ATTRIBUTE_DEVICE_POINTER = 3;
  public static final int CU_POINTER_ATTRIBUTE_HOST_POINTER = 4;
  public static final int CU_POINTER_ATTRIBUTE_P2P_TOKENS = 5;
  public static final int CU_POINTER_ATTRIBUTE_SYNC_MEMOPS = 6;
  public static final int CU_POINTER_ATTRIBUTE_BUFFER_ID = 7;
  public static final int CU_POINTER_ATTRIBUTE_IS_MANAGED = 8;
  public static final int CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL = 9;
  public static final int CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE = 10;
  public static final int CU_POINTER_ATTRIBUTE_RANGE_START_ADDR = 11;
  public static final int CU_POINTER_ATTRIBUTE_RANGE_SIZE = 12;
  public static final int CU_POINTER_ATTRIBUTE_MAPPED = 13;
  public static final int CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES = 14;
  public static final int CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE = 15;
  public static final int CU_POINTER_ATTRIBUTE_ACCESS_FLAGS = 16;
  public static final int CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE = 17;
  public static final int CU_POINTER_ATTRIBUTE_MAPPING_SIZE = 18;
  public static final int CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR = 19;
  public static final int CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID = 20;

  private CUpointer_attribute() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUpointer_attribute.class, value);
  }
}
