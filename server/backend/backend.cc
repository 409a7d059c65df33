#include "server/backend/backend.h"

#include <dlfcn.h>

#include "absl/strings/str_cat.h"
#include "server/backend/extensions.h"

namespace gpuwire {
namespace {

// Global, since an overlay is handed a plain function that searches them.
std::vector<void*>& Libraries() {
  static auto& libraries = *new std::vector<void*>;
  return libraries;
}

void* FindInLibraries(const char* function) {
  for (void* library : Libraries()) {
    if (void* found = dlsym(library, function)) return found;
  }
  return nullptr;
}

absl::StatusOr<void*> Open(const std::string& name) {
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return absl::NotFoundError(
        absl::StrCat(dlerror(), "; install it, or add its folder to LD_LIBRARY_PATH"));
  }
  if (dlsym(library, "gpuwireIsClient") != nullptr) {
    return absl::FailedPreconditionError(absl::StrCat(
        name,
        " is gpuwire's own drop-in library; take lib/compat off the server's LD_LIBRARY_PATH"));
  }
  return library;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Backend>> Backend::Load(const BackendLibraries& libraries) {
  std::unique_ptr<Backend> backend(new Backend);
  backend->name_ = libraries.name;
  backend->runs_on_host_ = libraries.runs_on_host;
  for (const std::string& name : libraries.libraries) {
    const absl::StatusOr<void*> library = Open(name);
    if (!library.ok()) return library.status();
    Libraries().push_back(*library);
  }
  for (const std::string& name : libraries.optional_libraries) {
    if (const absl::StatusOr<void*> library = Open(name); library.ok()) {
      Libraries().push_back(*library);
    }
  }
  if (!libraries.overlay.empty()) {
    const absl::StatusOr<void*> overlay = Open(libraries.overlay);
    if (!overlay.ok()) return overlay.status();
    backend->overlay_ = *overlay;
    if (void* start = dlsym(*overlay, "gpuwireStartOverlay")) {
      reinterpret_cast<decltype(&gpuwireStartOverlay)>(start)(FindInLibraries);
    }
  }
  backend->take_failure_reason_ = reinterpret_cast<decltype(&gpuwireTakeFailureReason)>(
      backend->Find("gpuwireTakeFailureReason"));

#define X(function)                                                                      \
  backend->function = reinterpret_cast<decltype(&::function)>(backend->Find(#function)); \
  if (backend->function == nullptr) return absl::NotFoundError("its libraries lack " #function);
  GPUWIRE_CORE_FUNCTIONS(X)
#undef X
  return backend;
}

void* Backend::Find(const char* function) const {
  void* replaced = overlay_ == nullptr ? nullptr : dlsym(overlay_, function);
  return replaced != nullptr ? replaced : FindInLibraries(function);
}

std::string Backend::TakeFailureReason() const {
  const char* reason = take_failure_reason_ == nullptr ? nullptr : take_failure_reason_();
  return reason == nullptr ? "" : reason;
}

bool Backend::Register(void* memory, size_t size) const {
  if (cudaHostRegister(memory, size, cudaHostRegisterPortable | cudaHostRegisterMapped) ==
      cudaSuccess)
    return true;
  cudaGetLastError();
  TakeFailureReason();
  return false;
}

absl::StatusOr<std::vector<std::string>> Backend::DeviceNames() const {
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count == 0) status = cudaErrorNoDevice;
  std::vector<std::string> names;
  for (int device = 0; status == cudaSuccess && device < count; ++device) {
    cudaDeviceProp properties = {};
    status = cudaGetDeviceProperties(&properties, device);
    names.emplace_back(properties.name);
  }
  if (status == cudaSuccess) return names;
  if (dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD) == nullptr) {
    return absl::UnavailableError("this machine has no NVIDIA driver (libcuda.so.1)");
  }
  return absl::UnavailableError(absl::StrCat("no usable GPU: ", cudaGetErrorString(status)));
}

}  // namespace gpuwire
