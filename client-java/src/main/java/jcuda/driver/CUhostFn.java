package jcuda.driver;

/** A function that a stream or a graph runs on the client. It may make no CUDA call. */
public interface CUhostFn {
  void call(Object userData);
}
