package jcuda.runtime;

/** What {@link JCuda#cudaStreamAddCallback} runs. It may make no CUDA call. */
public interface cudaStreamCallback {
  /** {@code status} is a {@link cudaError}: that of the stream, or of a lost session. */
  void call(cudaStream_t stream, int status, Object userData);
}
