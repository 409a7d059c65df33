package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** The element types of old cuBLAS versions. {@link jcuda.cudaDataType} has replaced them. */
public class cublasDataType {
  public static final int CUBLAS_DATA_FLOAT = 0;
  public static final int CUBLAS_DATA_DOUBLE = 1;
  public static final int CUBLAS_DATA_HALF = 2;
  public static final int CUBLAS_DATA_INT8 = 3;

  private cublasDataType() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasDataType.class, value);
  }
}
