#include "server/worker/ready_calls.h"

#include <algorithm>

#include "absl/hash/hash.h"

namespace gpuwire::worker {
namespace {

// What lies before, between and after the gaps, which may reach past the end.
std::array<std::string_view, 3> Around(const ReadyCalls::Gaps& gaps, std::string_view request) {
  const auto part = [&](size_t start, size_t end) {
    return request.substr(std::min(start, request.size()), end - start);
  };
  return {part(0, gaps[0].start), part(gaps[0].end, gaps[1].start), part(gaps[1].end, SIZE_MAX)};
}

}  // namespace

ReadyCalls::Entry* ReadyCalls::PlaceOf(const Key& key) {
  if (upsets_ != 0 || key.request.size() > kMostBytes) return nullptr;
  const auto [before, between, after] = Around(GapsFor(key), key.request);
  return &entries_[absl::HashOf(key.operation, before, between, after) % entries_.size()];
}

bool ReadyCalls::Adapt(Entry& entry, const Key& key) const {
  if (entry.era != era_ || entry.operation != key.operation || entry.place != key.place ||
      entry.request.size() != key.request.size() ||
      Around(entry.gaps, entry.request) != Around(entry.gaps, key.request)) {
    return false;
  }
  for (size_t i = 0; i < entry.gaps.size(); ++i) {
    const Gap gap = entry.gaps[i];
    key.request.copy(entry.copies[i], gap.end - gap.start, gap.start);
  }
  return true;
}

void ReadyCalls::Keep(Entry& entry, const Key& key) {
  entry.era = era_;
  entry.operation = key.operation;
  entry.place = key.place;
  entry.request = key.request;
  entry.gaps = {};
  std::vector<BoundCall::Payload>& payloads = entry.call.payloads;
  std::erase_if(payloads, [](const BoundCall::Payload& payload) { return payload.bytes.empty(); });
  std::ranges::sort(payloads, {}, [](const BoundCall::Payload& p) { return p.bytes.data(); });
  // Any beyond the gaps must be equal, as the rest of the request is.
  for (size_t i = entry.gaps.size(); i > 0 && !payloads.empty(); --i, payloads.pop_back()) {
    const BoundCall::Payload& payload = payloads.back();
    const auto start = static_cast<uint16_t>(payload.bytes.data() - key.request.data());
    entry.gaps[i - 1] = {start, static_cast<uint16_t>(start + payload.bytes.size())};
    entry.copies[i - 1] = payload.copy;
  }
  GapsFor(key) = entry.gaps;
}

}  // namespace gpuwire::worker
