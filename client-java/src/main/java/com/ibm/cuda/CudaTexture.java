package com.ibm.cuda;

import jcuda.driver.CUtexref;

/** A module's texture reference. CUDA4J can look it up, and do no more with it. */
public final class CudaTexture {
  final CUtexref handle = new CUtexref();

  CudaTexture() {}
}
