// A --backend_overlay for either backend, which holds streams and injects failures as faults.h
// says.

#include "tests/faults/overlay.h"

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <thread>

#include "common/cuda_api.h"
#include "server/backend/extensions.h"
#include "tests/faults/faults.h"
#include "tests/support/heap.h"

namespace gpuwire::faults {
namespace {

std::atomic<bool> poisoned = false;

void StopAt(int gate) {
  const std::string held = HeldFile(folder, gate);
  const std::string draft = held + ".draft";
  std::ofstream(draft) << getpid() << ' ' << HeapBytes() << '\n';
  std::rename(draft.c_str(), held.c_str());
  while (access(ReleaseFile(folder, gate).c_str(), F_OK) != 0) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

cublasStatus_t QueueStop(cublasHandle_t handle, intptr_t gate) {
  const auto stop = [](void* data) { StopAt(static_cast<int>(reinterpret_cast<intptr_t>(data))); };
  cudaStream_t stream = nullptr;
  const bool queued =
      BACKEND(cublasGetStream_v2)(handle, &stream) == CUBLAS_STATUS_SUCCESS &&
      BACKEND(cudaLaunchHostFunc)(stream, stop, reinterpret_cast<void*>(gate)) == cudaSuccess;
  return queued ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

bool MayBeCommand(cublasHandle_t handle, const float* alpha) {
  cublasPointerMode_t mode{};
  return folder != nullptr && alpha != nullptr &&
         BACKEND(cublasGetPointerMode_v2)(handle, &mode) == CUBLAS_STATUS_SUCCESS &&
         mode == CUBLAS_POINTER_MODE_HOST;
}

cudaError_t StickyStatus(cudaError_t /*library*/) { return cudaErrorIllegalAddress; }
cublasStatus_t StickyStatus(cublasStatus_t /*library*/) { return CUBLAS_STATUS_EXECUTION_FAILED; }

}  // namespace

extern "C" {

void gpuwireStartOverlay(void* (*find)(const char* name)) {
  find_in_backend = find;
  folder = std::getenv(kFolderVariable);
}

cublasStatus_t cublasSscal_v2(cublasHandle_t handle, int n, const float* alpha, float* x,
                              int incx) {
  if (poisoned) return CUBLAS_STATUS_EXECUTION_FAILED;
  if (MayBeCommand(handle, alpha)) {
    if (*alpha == kFail) return CUBLAS_STATUS_EXECUTION_FAILED;
    if (*alpha == kPoison) {
      poisoned = true;
      return CUBLAS_STATUS_SUCCESS;
    }
    for (int gate = 0; gate < kGates; ++gate) {
      if (*alpha == HoldStream(gate)) return QueueStop(handle, gate);
      if (*alpha != BlockCall(gate)) continue;
      StopAt(gate);
      return CUBLAS_STATUS_SUCCESS;
    }
  }
  return BACKEND(cublasSscal_v2)(handle, n, alpha, x, incx);
}

// The error is looked for afterwards too, as it may come while the call waits.
#define STICKY(name, parameters, arguments)          \
  auto name parameters->decltype(::name arguments) { \
    static const auto original = BACKEND(name);      \
    decltype(::name arguments) status{};             \
    if (!poisoned) status = original arguments;      \
    return poisoned ? StickyStatus(status) : status; \
  }

// clang-format off
STICKY(cudaDeviceSynchronize, (), ())
STICKY(cudaStreamSynchronize, (cudaStream_t s), (s))
STICKY(cudaStreamQuery, (cudaStream_t s), (s))
STICKY(cudaEventRecord, (cudaEvent_t e, cudaStream_t s), (e, s))
STICKY(cudaEventSynchronize, (cudaEvent_t e), (e))
STICKY(cudaEventQuery, (cudaEvent_t e), (e))
STICKY(cudaMalloc, (void** p, size_t n), (p, n))
STICKY(cudaFree, (void* p), (p))
STICKY(cudaMemGetInfo, (size_t* available, size_t* total), (available, total))
STICKY(cudaMemset, (void* p, int v, size_t n), (p, v, n))
STICKY(cudaMemsetAsync, (void* p, int v, size_t n, cudaStream_t s), (p, v, n, s))
STICKY(cudaMemcpy, (void* to, const void* from, size_t n, cudaMemcpyKind k), (to, from, n, k))
STICKY(cudaMemcpyAsync, (void* to, const void* from, size_t n, cudaMemcpyKind k, cudaStream_t s),
       (to, from, n, k, s))
STICKY(cudaMemcpy2D,
       (void* to, size_t tp, const void* from, size_t fp, size_t w, size_t h, cudaMemcpyKind k),
       (to, tp, from, fp, w, h, k))
STICKY(cudaMemcpy2DAsync,
       (void* to, size_t tp, const void* from, size_t fp, size_t w, size_t h, cudaMemcpyKind k,
        cudaStream_t s),
       (to, tp, from, fp, w, h, k, s))

#define STICKY_BLAS(P, T)                                                                       \
  STICKY(cublas##P##axpy_v2,                                                                    \
         (cublasHandle_t h, int n, const T* al, const T* x, int ix, T* y, int iy),              \
         (h, n, al, x, ix, y, iy))                                                              \
  STICKY(cublas##P##gemv_v2,                                                                    \
         (cublasHandle_t h, cublasOperation_t t, int m, int n, const T* al, const T* a, int la, \
          const T* x, int ix, const T* be, T* y, int iy),                                       \
         (h, t, m, n, al, a, la, x, ix, be, y, iy))                                             \
  STICKY(cublas##P##gemm_v2,                                                                    \
         (cublasHandle_t h, cublasOperation_t ta, cublasOperation_t tb, int m, int n, int k,    \
          const T* al, const T* a, int la, const T* b, int lb, const T* be, T* c, int lc),      \
         (h, ta, tb, m, n, k, al, a, la, b, lb, be, c, lc))

STICKY_BLAS(S, float)
STICKY_BLAS(D, double)
STICKY(cublasDscal_v2, (cublasHandle_t h, int n, const double* al, double* x, int ix),
       (h, n, al, x, ix))
// clang-format on

}  // extern "C"

}  // namespace gpuwire::faults
