#include "server/backend/cudnn8/native.h"

#include <dlfcn.h>

#include <string_view>
#include <utility>

#include "server/backend/extensions.h"

namespace gpuwire::cudnn8 {

namespace {

thread_local const char* failure_reason = nullptr;

cudnnStatus_t Lacking() {
  return Refuse("NVIDIA's libraries lack a function that this one needs",
                CUDNN_STATUS_NOT_SUPPORTED);
}

}  // namespace

void* FindNative(const char* name) {
  const bool dnn = std::string_view(name).starts_with("cudnn");
  void* const library = dlopen(dnn ? "libcudnn.so.9" : "libcudart.so.13", RTLD_LAZY);
  void* const function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr ? function : reinterpret_cast<void*>(Lacking);
}

cudnnStatus_t Refuse(const char* reason, cudnnStatus_t status) {
  failure_reason = reason;
  return status;
}

extern "C" const char* gpuwireTakeFailureReason() { return std::exchange(failure_reason, nullptr); }

}  // namespace gpuwire::cudnn8
