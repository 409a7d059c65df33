package com.ibm.cuda;

import jcuda.driver.CUsurfref;

/** A module's surface reference. CUDA4J can look it up, and do no more with it. */
public final class CudaSurface {
  final CUsurfref handle = new CUsurfref();

  CudaSurface() {}
}
