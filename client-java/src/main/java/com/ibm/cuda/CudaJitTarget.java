package com.ibm.cuda;

/** The compute capabilities that CUDA4J knows. CUDA 13 compiles for none of them. */
public enum CudaJitTarget {
  Compute10(10),
  Compute11(11),
  Compute12(12),
  Compute13(13),
  Compute20(20),
  Compute21(21),
  Compute30(30),
  Compute35(35);

  final int value;

  CudaJitTarget(int value) {
    this.value = value;
  }
}
