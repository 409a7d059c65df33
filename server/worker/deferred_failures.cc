#include "server/worker/deferred_failures.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace gpuwire::worker {
namespace {

using wire::Failure;

// Past this the oldest go. Their threads still fail at the next synchronise, for the newer ones.
constexpr size_t kMostEntries = 4096;

int Translate(int status, const wire::LibrarySpec& from, const wire::LibrarySpec& to) {
  if (&from == &to) return status;
  for (const Failure failure : {Failure::kInvalidValue, Failure::kInvalidHandle,
                                Failure::kOutOfMemory, Failure::kNotSupported}) {
    if (from.Status(failure) == status) return to.Status(failure);
  }
  return to.Status(Failure::kExecutionFailed);
}

}  // namespace

void DeferredFailures::Record(uint64_t thread, const wire::LibrarySpec& library,
                              const char* function, const Outcome& outcome) {
  const std::scoped_lock lock(mutex_);
  Entry entry = {.number = entries_.empty() ? 1 : entries_.back().number + 1,
                 .thread = thread,
                 .library = &library,
                 .status = outcome.status,
                 .detail = absl::StrCat("not run, because an earlier ", function, " failed with ",
                                        library.status_name(outcome.status),
                                        outcome.detail.empty() ? "" : ": ", outcome.detail)};
  // A thread hears once of all its failures since it last waited, by the first of them.
  const auto untold = std::ranges::find_if(
      entries_, [&](const Entry& old) { return old.thread == thread && !old.owner_knows; });
  if (untold != entries_.end()) {
    untold->number = entry.number;
    entry = std::move(*untold);
    entries_.erase(untold);
  }
  entries_.push_back(std::move(entry));
  if (entries_.size() > kMostEntries) entries_.pop_front();
}

std::optional<DeferredFailures::Report> DeferredFailures::Take(uint64_t thread, uint64_t seen,
                                                               const wire::OperationSpec& operation,
                                                               bool reads_back) {
  // A function that returns no status has no way to report one.
  if (operation.Find(wire::Role::kReturned) >= 0) return std::nullopt;
  const std::scoped_lock lock(mutex_);
  const auto own = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.thread == thread && !entry.owner_knows; });
  const auto foreign = std::ranges::find_if(
      entries_, [&](const Entry& entry) { return entry.thread != thread && entry.number > seen; });
  const auto entry = own != entries_.end() || !reads_back ? own : foreign;
  if (entry == entries_.end()) return std::nullopt;
  if (entry == own) own->owner_knows = true;
  // Its own failure does not stand in for another thread's, which its next synchronise reports.
  const bool caught_up = entry == foreign || foreign == entries_.end();
  return Report{
      .outcome = {Translate(entry->status, *entry->library, *operation.library), entry->detail},
      .seen = caught_up ? entries_.back().number : foreign->number - 1};
}

}  // namespace gpuwire::worker
