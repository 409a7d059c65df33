#include "client-cpp/dnn_log.h"

#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <ctime>
#include <mutex>
#include <sstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "client-cpp/kept_log.h"
#include "client_helpers.h"

namespace gpuwire::client {
namespace {

std::mutex settings_mutex;
DnnLogSettings settings;
std::atomic<unsigned> wanted_mask = 0;
const time_t kStart = std::time(nullptr);

thread_local char last_error[1024];

// Gives the entry's severity.
int Deliver(std::string_view entry, int device) {
  const size_t end = std::min(entry.find('\n'), entry.size());
  int severity = 0;
  int status = 0;
  cudnnDebug_t debug = {};
  std::istringstream(std::string(entry.substr(0, end))) >> severity >> status >>
      debug.cudnn_version;
  std::string lines = absl::StrCat(entry.substr(std::min(end + 1, entry.size())), "\n");
  const DnnLogSettings to = GetDnnLog();
  if (to.callback == nullptr) {
    std::fputs(lines.c_str(), stderr);
    return severity;
  }
  timeval now = {};
  gettimeofday(&now, nullptr);
  debug.cudnnStatus = wire::FromSlot<cudnnStatus_t>(status);
  debug.time_sec = now.tv_sec;
  debug.time_usec = now.tv_usec;
  debug.time_delta = now.tv_sec - kStart;
  debug.pid = getpid();
  debug.tid = syscall(SYS_gettid);
  debug.cudaDeviceId = device;
  std::ranges::replace(lines, '\n', '\0');
  to.callback(wire::FromSlot<cudnnSeverity_t>(severity), to.udata, &debug, lines.c_str());
  return severity;
}

}  // namespace

// As in cuDNN, a severity brings the graver ones along, and errors are always there.
void SetDnnLog(DnnLogSettings next) {
  const bool off = next.mask == 0 && next.callback == nullptr;
  const unsigned warnings =
      (next.mask & (CUDNN_SEV_WARNING_EN | CUDNN_SEV_INFO_EN)) != 0 ? CUDNN_SEV_WARNING_EN : 0;
  next.mask = CUDNN_SEV_ERROR_EN | warnings | (next.mask & CUDNN_SEV_INFO_EN);
  const std::scoped_lock lock(settings_mutex);
  settings = next;
  wanted_mask = off ? 0 : next.mask;
}

DnnLogSettings GetDnnLog() {
  const std::scoped_lock lock(settings_mutex);
  return settings;
}

Outcome WithDnnLog(const char* name, const Caller& caller, absl::FunctionRef<Outcome()> call) {
  const unsigned mask = wanted_mask;
  const KeptLog log = {helper::kKeepDnnLog, helper::kTakeDnnLog, caller.connection.dnn_log_level};
  Outcome outcome = log.Keep(caller, mask);
  if (!outcome.ok()) return outcome;
  outcome = call();
  if (mask == 0 || (mask == CUDNN_SEV_ERROR_EN && outcome.ok())) return outcome;
  bool explained = false;
  log.Take(caller, outcome, [&](std::string_view entry) {
    explained |= Deliver(entry, caller.state.device) <= CUDNN_SEV_ERROR;
  });
  if (!outcome.ok() && !explained) {
    Deliver(absl::StrCat(CUDNN_SEV_ERROR, " ", outcome.status, " 0\ngpuwire function ", name,
                         "() called:\n    Error: ", wire::kDnnLibrary.status_name(outcome.status),
                         "; Reason: ", outcome.detail),
            caller.state.device);
  }
  return outcome;
}

void SetLastDnnError(std::string_view reason) {
  last_error[reason.copy(last_error, sizeof(last_error) - 1)] = '\0';
}

void TakeLastDnnError(char* message, size_t size) {
  if (message == nullptr || size == 0) return;
  message[std::string_view(last_error).copy(message, size - 1)] = '\0';
  last_error[0] = '\0';
}

}  // namespace gpuwire::client
