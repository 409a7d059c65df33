package jcuda.driver;

import io.gpuwire.internal.Names;

/** The kinds of handle to another API's semaphore. */
public class CUexternalSemaphoreHandleType {
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD = 1;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32 = 2;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT = 3;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE = 4;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_FENCE = 5;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_NVSCISYNC = 6;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX = 7;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_KEYED_MUTEX_KMT = 8;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD = 9;
  public static final int CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32 = 10;

  private CUexternalSemaphoreHandleType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(CUexternalSemaphoreHandleType.class, value);
  }
}
