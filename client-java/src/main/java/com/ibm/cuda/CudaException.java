package com.ibm.cuda;

import io.gpuwire.internal.Names;

/** A call has failed. The cause names the CUDA function, its status and what went wrong. */
public final class CudaException extends Exception {
  private static final long serialVersionUID = 1L;

  /** See {@link CudaError}. */
  public final int code;

  public CudaException(int code) {
    this.code = code;
  }

  @Override
  public String getMessage() {
    String name = Names.ofConstant(CudaError.class, code, "");
    return name.isEmpty() ? "CUDA error " + code : Names.inWords(name);
  }
}
