package com.ibm.cuda;

import jcuda.driver.CUdeviceptr;

/** A module's variable. CUDA4J can look it up, and do no more with it. */
public final class CudaGlobal {
  final CUdeviceptr handle = new CUdeviceptr();

  CudaGlobal() {}
}
