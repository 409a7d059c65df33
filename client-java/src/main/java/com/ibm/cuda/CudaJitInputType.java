package com.ibm.cuda;

import jcuda.driver.CUjitInputType;

/** The kinds of input that a {@link CudaLinker} takes. */
public enum CudaJitInputType {
  CUBIN(CUjitInputType.CU_JIT_INPUT_CUBIN),
  FATBINARY(CUjitInputType.CU_JIT_INPUT_FATBINARY),
  LIBRARY(CUjitInputType.CU_JIT_INPUT_LIBRARY),
  OBJECT(CUjitInputType.CU_JIT_INPUT_OBJECT),
  PTX(CUjitInputType.CU_JIT_INPUT_PTX);

  final int value;

  CudaJitInputType(int value) {
    this.value = value;
  }
}
