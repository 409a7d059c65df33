package jcuda.runtime;

import jcuda.Pointer;

class Copies {
  /** Copies bytes in the direction of a {@link cudaMemcpyKind}. */
  public static int cudaMemcpy(Pointer dst, Pointer src, long count, int kind) {
    return API.report(
        Memcpy.copy("cudaMemcpy", dst, src, count, kind, /* asynchronous= */ false, null));
  }

  /** Copies bytes in a stream's order. Host memory has been read or written when it returns. */
  public static int cudaMemcpyAsync(
      Pointer dst, Pointer src, long count, int kind, cudaStream_t stream) {
    return API.report(
        Memcpy.copy("cudaMemcpyAsync", dst, src, count, kind, /* asynchronous= */ true, stream));
  }
}
