package jcuda.jcublas;

import io.gpuwire.internal.Names;

/** The algorithms for a matrix product. */
public class cublasGemmAlgo {
  public static final int CUBLAS_GEMM_DEFAULT = -1;
  public static final int CUBLAS_GEMM_DFALT = -1;
  public static final int CUBLAS_GEMM_ALGO0 = 0;
  public static final int CUBLAS_GEMM_ALGO1 = 1;
  public static final int CUBLAS_GEMM_ALGO2 = 2;
  public static final int CUBLAS_GEMM_ALGO3 = 3;
  public static final int CUBLAS_GEMM_ALGO4 = 4;
  public static final int CUBLAS_GEMM_ALGO5 = 5;
  public static final int CUBLAS_GEMM_ALGO6 = 6;
  public static final int CUBLAS_GEMM_ALGO7 = 7;
  public static final int CUBLAS_GEMM_ALGO8 = 8;
  public static final int CUBLAS_GEMM_ALGO9 = 9;
  public static final int CUBLAS_GEMM_ALGO10 = 10;
  public static final int CUBLAS_GEMM_ALGO11 = 11;
  public static final int CUBLAS_GEMM_ALGO12 = 12;
  public static final int CUBLAS_GEMM_ALGO13 = 13;
  public static final int CUBLAS_GEMM_ALGO14 = 14;
  public static final int CUBLAS_GEMM_ALGO15 = 15;
  public static final int CUBLAS_GEMM_ALGO16 = 16;
  public static final int CUBLAS_GEMM_ALGO17 = 17;
  public static final int CUBLAS_GEMM_ALGO18 = 18;
  public static final int CUBLAS_GEMM_ALGO19 = 19;
  public static final int CUBLAS_GEMM_ALGO20 = 20;
  public static final int CUBLAS_GEMM_ALGO21 = 21;
  public static final int CUBLAS_GEMM_ALGO22 = 22;
  public static final int CUBLAS_GEMM_ALGO23 = 23;
  public static final int CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99;
  public static final int CUBLAS_GEMM_DFALT_TENSOR_OP = 99;
  public static final int CUBLAS_GEMM_ALGO0_TENSOR_OP = 100;
  public static final int CUBLAS_GEMM_ALGO1_TENSOR_OP = 101;
  public static final int CUBLAS_GEMM_ALGO2_TENSOR_OP = 102;
  public static final int CUBLAS_GEMM_ALGO3_TENSOR_OP = 103;
  public static final int CUBLAS_GEMM_ALGO4_TENSOR_OP = 104;
  public static final int CUBLAS_GEMM_ALGO5_TENSOR_OP = 105;
  public static final int CUBLAS_GEMM_ALGO6_TENSOR_OP = 106;
  public static final int CUBLAS_GEMM_ALGO7_TENSOR_OP = 107;
  public static final int CUBLAS_GEMM_ALGO8_TENSOR_OP = 108;
  public static final int CUBLAS_GEMM_ALGO9_TENSOR_OP = 109;
  public static final int CUBLAS_GEMM_ALGO10_TENSOR_OP = 110;
  public static final int CUBLAS_GEMM_ALGO11_TENSOR_OP = 111;
  public static final int CUBLAS_GEMM_ALGO12_TENSOR_OP = 112;
  public static final int CUBLAS_GEMM_ALGO13_TENSOR_OP = 113;
  public static final int CUBLAS_GEMM_ALGO14_TENSOR_OP = 114;
  public static final int CUBLAS_GEMM_ALGO15_TENSOR_OP = 115;

  private cublasGemmAlgo() {}

  public static String stringFor(int value) {
    return Names.ofConstant(cublasGemmAlgo.class, value);
  }
}
