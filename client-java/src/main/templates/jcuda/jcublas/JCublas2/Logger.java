package jcuda.jcublas;

import io.gpuwire.internal.BlasLog;
import io.gpuwire.internal.Library;
import io.gpuwire.internal.Result;
import java.io.IOException;

class Logger {
  /**
   * Switches the log of calls on or off, and says where it goes. The file, which may be null, is
   * the client's.
   */
  public static int cublasLoggerConfigure(
      int logIsOn, int logToStdOut, int logToStdErr, String logFileName) {
    try {
      BlasLog.configure(logIsOn != 0, logToStdOut != 0, logToStdErr != 0, logFileName);
      return cublasStatus.CUBLAS_STATUS_SUCCESS;
    } catch (IOException e) {
      return API.report(
          Result.failure(
              "cublasLoggerConfigure", cublasStatus.CUBLAS_STATUS_INVALID_VALUE, e.toString()));
    }
  }

  /** Sets or, with null, removes the log's callback. Setting one switches the log on. */
  public static int cublasSetLoggerCallback(cublasLogCallback userCallback) {
    BlasLog.setCallback(userCallback);
    return cublasStatus.CUBLAS_STATUS_SUCCESS;
  }

  /** Gives the log's callback, or null. */
  public static int cublasGetLoggerCallback(cublasLogCallback[] userCallback) {
    Library.requireParameter(userCallback, "userCallback", "cublasGetLoggerCallback");
    if (userCallback.length == 0) {
      return API.report(
          Result.failure(
              "cublasGetLoggerCallback",
              cublasStatus.CUBLAS_STATUS_INVALID_VALUE,
              "userCallback is empty"));
    }
    userCallback[0] = BlasLog.callback();
    return cublasStatus.CUBLAS_STATUS_SUCCESS;
  }
}
