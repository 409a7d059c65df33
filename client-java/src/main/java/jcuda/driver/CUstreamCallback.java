package jcuda.driver;

/** What a stream runs on the client, with a {@link CUresult}. It may make no CUDA call. */
public interface CUstreamCallback {
  void call(CUstream stream, int status, Object userData);
}
