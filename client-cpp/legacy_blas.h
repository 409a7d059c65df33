// What the functions of cublas.h share. As in cuBLAS, each device has one implicit handle and one
// last status for all threads. The first call makes the handle, and cublasShutdown or
// cudaDeviceReset ends it. Each session has its own. Thread-safe.

#ifndef GPUWIRE_CLIENT_CPP_LEGACY_BLAS_H_
#define GPUWIRE_CLIENT_CPP_LEGACY_BLAS_H_

#include <cublas.h>  // IWYU pragma: export

#include <mutex>

namespace gpuwire::client {

class LegacyContext {
 public:
  // That of the calling thread's session and device. It lives as long as the session.
  static LegacyContext& Current();

  // Gives the handle, which it makes if there is none.
  cublasStatus_t Open(cublasHandle_t& handle);
  cublasStatus_t Close();

  void Keep(cublasStatus_t status);
  cublasStatus_t TakeStatus();

 private:
  void ForgetDeadHandle();

  std::mutex mutex_;  // Guards the rest.
  cublasHandle_t handle_ = nullptr;
  cublasStatus_t status_ = CUBLAS_STATUS_SUCCESS;
};

// Calls a routine's `_v2` form, and keeps the status for cublasGetError.
template <typename Routine, typename... Arguments>
void RunLegacy(Routine routine, Arguments... arguments) {
  LegacyContext& context = LegacyContext::Current();
  cublasHandle_t handle = nullptr;
  const cublasStatus_t opened = context.Open(handle);
  context.Keep(opened == CUBLAS_STATUS_SUCCESS ? routine(handle, arguments...) : opened);
}

// They take either case. Any other letter gives a number outside the enum, for the backend to
// judge.
cublasOperation_t LegacyOperation(char letter);
cublasFillMode_t LegacyFillMode(char letter);
cublasSideMode_t LegacySideMode(char letter);
cublasDiagType_t LegacyDiagType(char letter);

// They leave the runtime's last error alone.
cublasStatus_t LegacyAllocate(int count, int element_size, void** address);
cublasStatus_t LegacyFree(void* address);

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_LEGACY_BLAS_H_
