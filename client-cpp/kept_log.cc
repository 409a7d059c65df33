#include "client-cpp/kept_log.h"

#include <utility>

#include "absl/strings/str_split.h"

namespace gpuwire::client {

Outcome KeptLog::Keep(const Caller& caller, unsigned wanted) const {
  if (wanted == level) return {};
  Outcome outcome = caller.Call(keep, wanted);
  if (outcome.ok()) level = wanted;
  return outcome;
}

void KeptLog::Take(const Caller& caller, Outcome& outcome,
                   absl::FunctionRef<void(std::string_view)> deliver) const {
  Extras extras;
  Outcome taken = caller.Call(extras, take);
  if (outcome.ok()) outcome = std::move(taken);
  for (const std::string_view entry : absl::StrSplit(extras.returned.text, '\f', absl::SkipEmpty()))
    deliver(entry);
}

}  // namespace gpuwire::client
