package jcuda.runtime;

import io.gpuwire.internal.Names;
import io.gpuwire.internal.Result;
import io.gpuwire.internal.ThreadState;

/** Describes statuses with or without a server, since its absence may be the error. */
final class ErrorText {
  private ErrorText() {}

  static String describe(int error) {
    if (ThreadState.current().session().isConnected()) {
      Result result = JCuda.getErrorString("cudaGetErrorString", error);
      if (result.succeeded()) {
        return result.returned().asString();
      }
    }
    return Names.inWords(JCuda.cudaGetErrorName(error));
  }
}
