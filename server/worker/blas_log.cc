#include "server/worker/blas_log.h"

#include <atomic>
#include <mutex>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/cuda_api.h"
#include "proto/wire/protocol.h"

namespace gpuwire::worker {
namespace {

// cuBLAS has one log for the process.
struct Log {
  std::atomic<bool> written_here = false;
  std::mutex mutex;
  std::string text;
};

Log& TheLog() {
  static auto& log = *new Log;
  return log;
}

void Add(const char* entry) {
  Log& log = TheLog();
  const std::scoped_lock lock(log.mutex);
  if (log.text.size() < wire::kMiB) absl::StrAppend(&log.text, entry, "\f");
}

}  // namespace

void LogBlasCall(const Invocation& invocation) {
  const wire::OperationSpec& operation = invocation.operation();
  if (!TheLog().written_here || std::string_view(operation.name).ends_with("BlasLog")) return;
  std::string entry = absl::StrCat("I! cuBLAS function ", invocation.name(), " called:\n");
  for (const uint8_t i : wire::Functions()[invocation.function()].arguments) {
    if (i >= operation.request_fields || operation.fields[i].role != wire::Role::kNumber) continue;
    absl::StrAppend(&entry, "i!  ", operation.fields[i].name, ": ", invocation.Number(i), "\n");
  }
  Add(entry.c_str());
}

Outcome HandleKeepBlasLog(Invocation& invocation) {
  const Backend& backend = invocation.session().backend;
  const auto configure =
      reinterpret_cast<decltype(&cublasLoggerConfigure)>(backend.Find("cublasLoggerConfigure"));
  const auto set_callback =
      reinterpret_cast<decltype(&cublasSetLoggerCallback)>(backend.Find("cublasSetLoggerCallback"));
  const bool on = invocation.number("on") != 0;
  if (configure == nullptr || set_callback == nullptr) {
    TheLog().written_here = on;
    return {};
  }
  cublasStatus_t status = set_callback(on ? Add : nullptr);
  if (status == CUBLAS_STATUS_SUCCESS) status = configure(on ? 1 : 0, 0, 0, nullptr);
  return invocation.FromBackend(status);
}

Outcome HandleTakeBlasLog(Invocation& invocation) {
  Log& log = TheLog();
  const std::scoped_lock lock(log.mutex);
  wire::AppendBytes(invocation.response(), invocation.operation().response()[0].number,
                    std::exchange(log.text, {}));
  return {};
}

}  // namespace gpuwire::worker
