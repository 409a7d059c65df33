// This folder is a library of C functions on top of NVIDIA's: those of cuDNN 8 that cuDNN 9 has
// removed, and the sizes that the protos' rules ask for. It knows nothing of the worker.

#ifndef GPUWIRE_SERVER_BACKEND_CUDNN8_NATIVE_H_
#define GPUWIRE_SERVER_BACKEND_CUDNN8_NATIVE_H_

#include <memory>

#include "client-cpp/include/gpuwire/cudnn_legacy.h"
#include "common/cuda_api.h"

// A function of NVIDIA's cuDNN or runtime. Nothing is linked, so that a build needs only headers.
#define NATIVE(function) (::gpuwire::cudnn8::Native<decltype(function)>([] { return #function; }))

#define RETURN_IF_FAILED(call)                                                              \
  do {                                                                                      \
    if (const cudnnStatus_t failed = (call); failed != CUDNN_STATUS_SUCCESS) return failed; \
  } while (false)

namespace gpuwire::cudnn8 {

inline constexpr cudnnStatus_t kOk = CUDNN_STATUS_SUCCESS;

// If the library lacks it, a function that returns CUDNN_STATUS_NOT_SUPPORTED.
void* FindNative(const char* name);

template <typename Function, typename Name>
Function* Native(Name name) {
  static auto* const function = reinterpret_cast<Function*>(FindNative(name()));
  return function;
}

// Keeps the reason, a literal, for gpuwireTakeFailureReason.
cudnnStatus_t Refuse(const char* reason, cudnnStatus_t status = CUDNN_STATUS_BAD_PARAM);

template <typename... Pointers>
cudnnStatus_t Require(const Pointers*... pointers) {
  return ((pointers != nullptr) && ...) ? kOk : Refuse("a required argument is null");
}

// For a result that the caller may not want.
template <typename T, typename Value>
void Store(T* place, Value value) {
  if (place != nullptr) *place = value;
}

template <typename T>
cudnnStatus_t Create(cudnnStatus_t (*create)(T**), cudnnStatus_t (*destroy)(T*),
                     std::shared_ptr<T>& owner) {
  T* descriptor = nullptr;
  RETURN_IF_FAILED(create(&descriptor));
  owner.reset(descriptor, destroy);
  return kOk;
}

}  // namespace gpuwire::cudnn8

#endif  // GPUWIRE_SERVER_BACKEND_CUDNN8_NATIVE_H_
