#include "client-cpp/legacy_blas.h"

#include <map>
#include <memory>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "client-cpp/invoke.h"
#include "client-cpp/thread_state.h"

namespace gpuwire::client {
namespace {

// `letters` stand for the enum's values from zero on.
template <typename Enum>
Enum FromLetter(char letter, std::string_view letters) {
  constexpr uint64_t kNoValue = 99;
  const size_t value = letters.find(absl::ascii_toupper(letter));
  return wire::FromSlot<Enum>(value == std::string_view::npos ? kNoValue : value);
}

template <typename Call>
cublasStatus_t CallRuntime(Call call) {
  const int last_error = LastRuntimeError();
  const cudaError_t status = call();
  LastRuntimeError() = last_error;
  if (status == cudaSuccess) return CUBLAS_STATUS_SUCCESS;
  return status == cudaErrorMemoryAllocation ? CUBLAS_STATUS_ALLOC_FAILED
                                             : CUBLAS_STATUS_INTERNAL_ERROR;
}

}  // namespace

LegacyContext& LegacyContext::Current() {
  struct Entry {
    std::weak_ptr<SessionCore> session;
    LegacyContext context;
  };
  struct Registry {
    std::mutex mutex;
    std::map<std::pair<uint64_t, int>, Entry> entries;  // By session and device.
  };
  static auto& [mutex, entries] = *new Registry;  // Programs make calls while they exit.

  ThreadState& thread = ThreadState::Current();
  SessionCore& session = thread.session();
  const int device = session.connection() == nullptr ? 0 : thread.In(session).device;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = entries.try_emplace({session.id(), device});
  if (is_new) {
    entry->second.session = session.weak_from_this();
    std::erase_if(entries, [](const auto& other) { return other.second.session.expired(); });
  }
  return entry->second.context;
}

void LegacyContext::ForgetDeadHandle() {
  if (handle_ == nullptr) return;
  if (const auto connection = ThreadState::Current().session().connection()) {
    const std::scoped_lock lock(connection->mirror.mutex);
    if (connection->mirror.handles.contains(wire::ToSlot(handle_))) return;
  }
  handle_ = nullptr;
  status_ = CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t LegacyContext::Open(cublasHandle_t& handle) {
  const std::scoped_lock lock(mutex_);
  ForgetDeadHandle();
  const cublasStatus_t status =
      handle_ == nullptr ? cublasCreate_v2(&handle_) : CUBLAS_STATUS_SUCCESS;
  handle = handle_;
  return status;
}

cublasStatus_t LegacyContext::Close() {
  const std::scoped_lock lock(mutex_);
  ForgetDeadHandle();
  status_ = CUBLAS_STATUS_SUCCESS;
  return handle_ == nullptr ? CUBLAS_STATUS_SUCCESS : cublasDestroy_v2(handle_);
}

void LegacyContext::Keep(cublasStatus_t status) {
  const std::scoped_lock lock(mutex_);
  status_ = status;
}

cublasStatus_t LegacyContext::TakeStatus() {
  std::unique_lock lock(mutex_);
  ForgetDeadHandle();
  const cublasStatus_t status = std::exchange(status_, CUBLAS_STATUS_SUCCESS);
  lock.unlock();
  cublasHandle_t unused = nullptr;
  return status != CUBLAS_STATUS_SUCCESS ? status : Open(unused);
}

cublasOperation_t LegacyOperation(char letter) {
  return FromLetter<cublasOperation_t>(letter, "NTC");
}

cublasFillMode_t LegacyFillMode(char letter) { return FromLetter<cublasFillMode_t>(letter, "LU"); }

cublasSideMode_t LegacySideMode(char letter) { return FromLetter<cublasSideMode_t>(letter, "LR"); }

cublasDiagType_t LegacyDiagType(char letter) { return FromLetter<cublasDiagType_t>(letter, "NU"); }

cublasStatus_t LegacyAllocate(int count, int element_size, void** address) {
  if (address != nullptr) *address = nullptr;
  if (address == nullptr || count <= 0 || element_size <= 0) {
    ThreadState::Current().last_detail =
        "cublasAlloc: CUBLAS_STATUS_INVALID_VALUE: n or elemSize is not positive, or devicePtr is "
        "null";
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  return CallRuntime(
      [&] { return cudaMalloc(address, static_cast<size_t>(count) * element_size); });
}

cublasStatus_t LegacyFree(void* address) {
  return CallRuntime([&] { return cudaFree(address); });
}

}  // namespace gpuwire::client
