package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** cuBLAS's statuses. */
public class cublasStatus {
  public static final int CUBLAS_STATUS_SUCCESS = 0;
  public static final int CUBLAS_STATUS_NOT_INITIALIZED = 1;
  public static final int CUBLAS_STATUS_ALLOC_FAILED = 3;
  public static final int CUBLAS_STATUS_INVALID_VALUE = 7;
  public static final int CUBLAS_STATUS_ARCH_MISMATCH = 8;
  public static final int CUBLAS_STATUS_MAPPING_ERROR = 11;
  public static final int CUBLAS_STATUS_EXECUTION_FAILED = 13;
  public static final int CUBLAS_STATUS_INTERNAL_ERROR = 14;
  public static final int CUBLAS_STATUS_NOT_SUPPORTED = 15;
  public static final int JCUBLAS_STATUS_INTERNAL_ERROR = 268435457;

  private cublasStatus() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasStatus.class, value);
  }
}
