// A library's log, which the worker keeps and the calling thread fetches.

#ifndef GPUWIRE_CLIENT_CPP_KEPT_LOG_H_
#define GPUWIRE_CLIENT_CPP_KEPT_LOG_H_

#include <atomic>
#include <cstddef>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "client-cpp/call.h"

namespace gpuwire::client {

struct KeptLog {
  // Tells the worker if it keeps something else than `wanted`. Zero is nothing.
  Outcome Keep(const Caller& caller, unsigned wanted) const;

  // Delivers the entries, after a call that came to `outcome`. That call may turn out to have
  // failed after all.
  void Take(const Caller& caller, Outcome& outcome,
            absl::FunctionRef<void(std::string_view)> deliver) const;

  size_t keep;  // These two are in wire::Functions().
  size_t take;
  std::atomic<unsigned>& level;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_KEPT_LOG_H_
