package jcuda.runtime;

/** What {@link JCuda#cudaLaunchHostFunc} runs. It may make no CUDA call. */
public interface cudaHostFn {
  void call(Object userData);
}
