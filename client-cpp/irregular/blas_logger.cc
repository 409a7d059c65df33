// cuBLAS's logger.

#include "client-cpp/blas_log.h"

extern "C" {

cublasStatus_t cublasLoggerConfigure(int logIsOn, int logToStdOut, int logToStdErr,
                                     const char* logFileName) {
  const bool opened = gpuwire::client::ConfigureBlasLog(logIsOn != 0, logToStdOut != 0,
                                                        logToStdErr != 0, logFileName);
  return opened ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasSetLoggerCallback(cublasLogCallback userCallback) {
  gpuwire::client::SetBlasLogCallback(userCallback);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetLoggerCallback(cublasLogCallback* userCallback) {
  if (userCallback == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *userCallback = gpuwire::client::BlasLogCallback();
  return CUBLAS_STATUS_SUCCESS;
}

}  // extern "C"
