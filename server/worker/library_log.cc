#include "server/worker/library_log.h"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/cuda_api.h"
#include "proto/wire/protocol.h"
#include "server/worker/dnn_function.h"

namespace gpuwire::worker {
namespace {

// A library has one for the process.
struct Log {
  void Add(std::string_view entry) {
    const std::scoped_lock lock(mutex);
    if (text.size() < wire::kMiB) absl::StrAppend(&text, entry, "\f");
  }

  std::string Take() {
    const std::scoped_lock lock(mutex);
    return std::exchange(text, {});
  }

  std::atomic<bool> written_here = false;
  std::mutex mutex;
  std::string text;
};

Log& BlasLog() {
  static auto& log = *new Log;
  return log;
}

Log& DnnLog() {
  static auto& log = *new Log;
  return log;
}

std::atomic<unsigned> dnn_mask = 0;  // cuDNN's own always has the errors.
thread_local bool is_own_call = false;

void AddBlasEntry(const char* entry) { BlasLog().Add(entry); }

// Each line of the message ends with a zero, and an empty one ends it.
void AddDnnEntry(cudnnSeverity_t severity, void* /*udata*/, const cudnnDebug_t* debug,
                 const char* line) {
  if (is_own_call || dnn_mask == 0) return;
  std::string entry = absl::StrCat(severity, " ", debug->cudnnStatus, " ", debug->cudnn_version);
  for (; *line != '\0'; line += std::strlen(line) + 1) absl::StrAppend(&entry, "\n", line);
  DnnLog().Add(entry);
}

// Leaves only the addresses that are the client's to know.
std::string WithoutHostAddresses(std::string_view text, const DeviceMemory& memory) {
  std::string kept;
  for (size_t at = text.find("0x"); at != std::string_view::npos; at = text.find("0x")) {
    uint64_t number = 0;
    const size_t end =
        std::from_chars(text.data() + at + 2, text.data() + text.size(), number, 16).ptr -
        text.data();
    const bool hidden = number > UINT32_MAX && !memory.Find(number, 1);
    absl::StrAppend(&kept, text.substr(0, hidden ? at : end), hidden ? "(server)" : "");
    text.remove_prefix(end);
  }
  return kept.append(text);
}

Outcome Give(Invocation& invocation, Log& log) {
  wire::AppendBytes(invocation.response(), invocation.operation().response()[0].number,
                    WithoutHostAddresses(log.Take(), invocation.session().memory));
  return {};
}

}  // namespace

void LogCall(const Invocation& invocation) {
  const wire::OperationSpec& operation = invocation.operation();
  if (operation.library == &wire::kRuntimeLibrary) return;
  const bool blas = operation.library == &wire::kBlasLibrary;
  Log& log = blas ? BlasLog() : DnnLog();
  if (!log.written_here || std::string_view(operation.name).ends_with("Log")) return;
  std::string entry = absl::StrCat(
      blas ? "I! cuBLAS" : absl::StrCat(CUDNN_SEV_INFO, " 0 ", CUDNN_VERSION, "\nCuDNN"),
      " function ", invocation.name(), " called:");
  for (const uint8_t i : wire::Functions()[invocation.function()].arguments) {
    if (i >= operation.request_fields || operation.fields[i].role != wire::Role::kNumber) continue;
    absl::StrAppend(&entry, blas ? "\ni!  " : "\n    ", operation.fields[i].name, ": ",
                    invocation.Number(i));
  }
  log.Add(blas ? entry + "\n" : entry);
}

std::string FailureReason(const Backend& backend, const wire::LibrarySpec& library) {
  std::string reason = backend.TakeFailureReason();
  if (!reason.empty() || &library != &wire::kDnnLibrary) return reason;
  static const auto get =
      reinterpret_cast<decltype(&cudnnGetLastErrorString)>(backend.Find("cudnnGetLastErrorString"));
  char text[1024] = {};
  is_own_call = true;
  if (get != nullptr) get(text, sizeof(text) - 1);
  is_own_call = false;
  return text;
}

Outcome HandleKeepBlasLog(Invocation& invocation) {
  const auto configure = GPUWIRE_FIND_ONCE(invocation, cublasLoggerConfigure);
  const auto set_callback = GPUWIRE_FIND_ONCE(invocation, cublasSetLoggerCallback);
  const bool on = invocation.number("on") != 0;
  if (configure == nullptr || set_callback == nullptr) {
    BlasLog().written_here = on;
    return {};
  }
  cublasStatus_t status = set_callback(on ? AddBlasEntry : nullptr);
  if (status == CUBLAS_STATUS_SUCCESS) status = configure(on ? 1 : 0, 0, 0, nullptr);
  return invocation.FromBackend(status);
}

Outcome HandleKeepDnnLog(Invocation& invocation) {
  const auto set_callback = GPUWIRE_FIND_ONCE(invocation, cudnnSetCallback);
  const auto mask = static_cast<unsigned>(invocation.number("mask"));
  dnn_mask = mask;
  DnnLog().written_here = set_callback == nullptr && (mask & CUDNN_SEV_INFO_EN) != 0;
  if (set_callback == nullptr) return {};
  is_own_call = true;
  const cudnnStatus_t status = set_callback(mask, nullptr, AddDnnEntry);  // Without one, it prints.
  is_own_call = false;
  return invocation.FromBackend(status);
}

Outcome HandleTakeBlasLog(Invocation& invocation) { return Give(invocation, BlasLog()); }
Outcome HandleTakeDnnLog(Invocation& invocation) { return Give(invocation, DnnLog()); }

}  // namespace gpuwire::worker
