#include "client-cpp/blas_log.h"

#include <atomic>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "client-cpp/kept_log.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

std::atomic<bool> log_is_on = false;
std::atomic<cublasLogCallback> log_callback = nullptr;

struct Files {
  std::mutex mutex;
  std::vector<std::shared_ptr<FILE>> open;
};

Files& LogFiles() {
  static auto& files = *new Files;
  return files;
}

void Deliver(const std::string& entry) {
  if (const cublasLogCallback callback = log_callback) callback(entry.c_str());
  const std::scoped_lock lock(LogFiles().mutex);
  for (const std::shared_ptr<FILE>& file : LogFiles().open) {
    std::fputs(entry.c_str(), file.get());
    std::fflush(file.get());
  }
}

}  // namespace

bool ConfigureBlasLog(bool on, bool to_stdout, bool to_stderr, const char* file) {
  std::vector<std::shared_ptr<FILE>> files;
  if (to_stdout) files.emplace_back(stdout, std::fflush);
  if (to_stderr) files.emplace_back(stderr, std::fflush);
  if (on && file != nullptr && *file != '\0') {
    FILE* opened = std::fopen(file, "we");
    if (opened == nullptr) return false;
    files.emplace_back(opened, std::fclose);
  }
  const std::scoped_lock lock(LogFiles().mutex);
  LogFiles().open = std::move(files);
  log_is_on = on;
  return true;
}

void SetBlasLogCallback(cublasLogCallback callback) {
  log_callback = callback;
  if (callback != nullptr) log_is_on = true;
}

cublasLogCallback BlasLogCallback() { return log_callback; }

Outcome WithBlasLog(const Caller& caller, absl::FunctionRef<Outcome()> call) {
  const bool on = log_is_on;
  const KeptLog log = {helper::kKeepBlasLog, helper::kTakeBlasLog,
                       caller.connection.blas_log_level};
  Outcome outcome = log.Keep(caller, on ? 1 : 0);
  if (!outcome.ok()) return outcome;
  outcome = call();
  if (on) log.Take(caller, outcome, [](std::string_view entry) { Deliver(std::string(entry)); });
  return outcome;
}

}  // namespace gpuwire::client
