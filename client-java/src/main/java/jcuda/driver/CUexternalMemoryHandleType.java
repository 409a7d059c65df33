package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of handle to another API's memory. */
public class CUexternalMemoryHandleType {
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD = 1;
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32 = 2;
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT = 3;
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP = 4;
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE = 5;
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE = 6;
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT = 7;
  public static final int CU_EXTERNAL_MEMORY_HANDLE_TYPE_NVSCIBUF = 8;

  private CUexternalMemoryHandleType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUexternalMemoryHandleType.class, value);
  }
}
