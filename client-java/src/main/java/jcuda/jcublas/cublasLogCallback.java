package jcuda.jcublas;

/** Gets each entry of cuBLAS's log, on the thread of a call to cuBLAS. */
public interface cublasLogCallback {
  void call(String message);
}
