// cudaDeviceSetLimit and cuCtxSetLimit, which can take all of a GPU's memory.

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/worker/contexts.h"
#include "server/worker/quota.h"

namespace gpuwire::worker {
namespace {

constexpr Resource kMemory = Resource::kDeviceMemory;

std::mutex mutex;
std::map<std::pair<Place, uint64_t>, uint64_t> set_aside;  // By context and limit.

// An estimate of what a value takes beyond the default, which is a part of the context.
uint64_t BytesFor(const Backend& backend, int device, uint64_t limit, uint64_t value) {
  const auto beyond = [&](uint64_t usual, uint64_t unit) {
    constexpr uint64_t kPlenty = uint64_t{1} << 40;  // So that nothing overflows.
    return (std::clamp(value, usual, kPlenty) - usual) * unit;
  };
  int processors = 0;
  int threads = 0;
  switch (limit) {
    case cudaLimitStackSize:  // Every thread that can be resident has one.
      backend.cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
      backend.cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device);
      return beyond(1024, static_cast<uint64_t>(processors) * threads);
    case cudaLimitPrintfFifoSize:
    case cudaLimitMallocHeapSize:
      return beyond(8 << 20, 1);
    default:
      return 0;
  }
}

const OnContextEnd kForget([](SessionState& /*session*/, Place place) {
  const std::scoped_lock lock(mutex);
  std::erase_if(set_aside, [&](const auto& entry) {
    if (entry.first.first == place) quota::GiveBack(kMemory, entry.second);
    return entry.first.first == place;
  });
});

}  // namespace

Outcome HandleDeviceSetLimit(Invocation& invocation) {
  const int device = invocation.envelope().device;
  const uint64_t limit = invocation.number("limit");
  const uint64_t bytes =
      BytesFor(invocation.session().backend, device, limit, invocation.number("value"));
  const std::scoped_lock lock(mutex);
  const auto known = set_aside.find({current_place, limit});
  const uint64_t before = known == set_aside.end() ? 0 : known->second;
  const uint64_t most = std::max(before, bytes);
  if (!quota::SetAside(kMemory, most - before)) {
    return invocation.Refuse(
        wire::Failure::kOutOfMemory,
        absl::StrCat("it sets ", bytes, " bytes aside, more than ", quota::WhatIsLeft(kMemory)));
  }
  Outcome outcome = RunFunction(invocation);
  quota::GiveBack(kMemory, most - (outcome.ok() ? bytes : before));
  if (outcome.ok()) set_aside[{current_place, limit}] = bytes;
  return outcome;
}

Outcome HandleCtxSetLimit(Invocation& invocation) { return HandleDeviceSetLimit(invocation); }

}  // namespace gpuwire::worker
