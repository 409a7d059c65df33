// A backend: a table of CUDA's C functions, loaded from shared libraries.

#ifndef GPUWIRE_SERVER_BACKEND_BACKEND_H_
#define GPUWIRE_SERVER_BACKEND_BACKEND_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/cuda_api.h"

// The functions that the worker calls on its own account. Every backend must have them.
#define GPUWIRE_CORE_FUNCTIONS(X) \
  X(cudaArrayGetInfo)             \
  X(cudaDeviceGetAttribute)       \
  X(cudaDeviceReset)              \
  X(cudaDeviceSynchronize)        \
  X(cudaEventCreateWithFlags)     \
  X(cudaEventDestroy)             \
  X(cudaEventQuery)               \
  X(cudaEventRecord)              \
  X(cudaEventSynchronize)         \
  X(cudaFree)                     \
  X(cudaFreeHost)                 \
  X(cudaGetDeviceCount)           \
  X(cudaGetDeviceProperties)      \
  X(cudaGetErrorString)           \
  X(cudaGetLastError)             \
  X(cudaHostAlloc)                \
  X(cudaHostGetDevicePointer)     \
  X(cudaHostRegister)             \
  X(cudaHostUnregister)           \
  X(cudaIpcCloseMemHandle)        \
  X(cudaIpcGetEventHandle)        \
  X(cudaIpcGetMemHandle)          \
  X(cudaIpcOpenEventHandle)       \
  X(cudaIpcOpenMemHandle)         \
  X(cudaMalloc)                   \
  X(cudaMallocManaged)            \
  X(cudaMemAdvise)                \
  X(cudaMemGetInfo)               \
  X(cudaMemPrefetchAsync)         \
  X(cudaMemRangeGetAttribute)     \
  X(cudaMemcpy)                   \
  X(cudaMemcpy2D)                 \
  X(cudaMemcpy2DArrayToArray)     \
  X(cudaMemcpy2DAsync)            \
  X(cudaMemcpy2DFromArray)        \
  X(cudaMemcpy2DFromArrayAsync)   \
  X(cudaMemcpy2DToArray)          \
  X(cudaMemcpy2DToArrayAsync)     \
  X(cudaMemcpy3D)                 \
  X(cudaMemcpy3DAsync)            \
  X(cudaMemcpy3DPeer)             \
  X(cudaMemcpy3DPeerAsync)        \
  X(cudaMemcpyArrayToArray)       \
  X(cudaMemcpyAsync)              \
  X(cudaSetDevice)                \
  X(cudaStreamAddCallback)        \
  X(cudaStreamAttachMemAsync)     \
  X(cudaStreamQuery)              \
  X(cudaStreamSynchronize)

// Any other function, with its type and under the name that cuda.h gives it. Null if the backend
// lacks it. It searches each time.
#define GPUWIRE_FIND(backend, function) GPUWIRE_FIND_EXPANDED(backend, function)
#define GPUWIRE_FIND_EXPANDED(backend, function) \
  reinterpret_cast<decltype(&::function)>((backend).Find(#function))

namespace gpuwire {

struct BackendLibraries {
  std::string name;
  // In the order they are searched. Sonames or paths.
  std::vector<std::string> libraries;
  // Searched after those, if they are installed.
  std::vector<std::string> optional_libraries;
  // Empty, or a library whose functions come first. See extensions.h.
  std::string overlay;
  // Device memory is memory of this process, so a stray operand would corrupt it.
  bool runs_on_host = false;
};

// Thread-safe. A process loads one, and its libraries are never unloaded.
class Backend {
 public:
  static absl::StatusOr<std::unique_ptr<Backend>> Load(const BackendLibraries& libraries);

  const std::string& name() const { return name_; }
  bool runs_on_host() const { return runs_on_host_; }

  // Null if the backend lacks that function.
  void* Find(const char* function) const;

  // Why this thread's last call failed. Empty if the backend does not say.
  std::string TakeFailureReason() const;

  // Pins memory of this process for every device. False, and no last error, if that fails.
  bool Register(void* memory, size_t size) const;

  // Fails, with the reason, if there is no usable device.
  absl::StatusOr<std::vector<std::string>> DeviceNames() const;

#define X(function) decltype(&::function) function = nullptr;  // NOLINT(bugprone-macro-parentheses)
  GPUWIRE_CORE_FUNCTIONS(X)
#undef X

 private:
  Backend() = default;

  std::string name_;
  bool runs_on_host_ = false;
  void* overlay_ = nullptr;
  const char* (*take_failure_reason_)() = nullptr;
};

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_BACKEND_BACKEND_H_
