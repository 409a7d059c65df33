package jcuda.jcudnn;

/** Takes the entries of cuDNN's log. */
public interface cudnnCallback {
  /** Runs on a thread that has just called cuDNN. {@code sev} is a {@link cudnnSeverity}. */
  void call(int sev, Object udata, cudnnDebug dbg, String msg);
}
