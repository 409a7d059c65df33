#include "client-cpp/wait_report.h"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "proto/wire/setting.h"

namespace gpuwire::client {
namespace {

using Clock = std::chrono::steady_clock;

struct Row {
  std::string function;
  uint64_t waits = 0;
  uint64_t new_shapes = 0;
  double total_ms = 0;
  double longest_ms = 0;
};

struct Report {
  void Print() {
    if (getpid() != owner) return;
    const std::scoped_lock lock(mutex);
    std::vector<Row> sorted;
    sorted.reserve(rows.size());
    for (const auto& [function, row] : rows) sorted.push_back(row);
    std::ranges::stable_sort(sorted, std::greater(), &Row::total_ms);
    std::fprintf(stderr, "gpuwire: %9s %10s %11s %11s  %s\n", "waits", "new shapes", "total ms",
                 "longest ms", "function");
    for (const Row& row : sorted) {
      std::fprintf(stderr, "gpuwire: %9lu %10lu %11.3f %11.3f  %s\n", row.waits, row.new_shapes,
                   row.total_ms, row.longest_ms, row.function.c_str());
    }
  }

  const pid_t owner = getpid();
  std::mutex mutex;
  std::map<std::string, Row> rows;
};

// Null unless it is wanted.
Report* TheReport() {
  static Report* const report = []() -> Report* {
    if (wire::Setting("", "GPUWIRE_REPORT").value != "waits") return nullptr;
    std::atexit([] { TheReport()->Print(); });
    return new Report;
  }();
  return report;
}

thread_local const char* current_function = nullptr;

}  // namespace

ApiCall::ApiCall(const char* function)
    : outermost_(TheReport() != nullptr && current_function == nullptr) {
  if (outermost_) current_function = function;
}

ApiCall::~ApiCall() {
  if (outermost_) current_function = nullptr;
}

TimedWait::TimedWait(bool avoidable) : avoidable_(avoidable) {
  if (TheReport() != nullptr) start_ = Clock::now();
}

TimedWait::~TimedWait() {
  Report* const report = TheReport();
  if (report == nullptr) return;
  const double time = std::chrono::duration<double, std::milli>(Clock::now() - start_).count();
  const char* function = current_function != nullptr ? current_function : "(gpuwire's own)";
  const std::scoped_lock lock(report->mutex);
  Row& row = report->rows[function];
  row.function = function;
  ++row.waits;
  row.new_shapes += avoidable_ ? 1 : 0;
  row.total_ms += time;
  row.longest_ms = std::max(row.longest_ms, time);
}

}  // namespace gpuwire::client
