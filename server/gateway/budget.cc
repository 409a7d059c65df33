#include "server/gateway/budget.h"

#include <algorithm>

namespace gpuwire::gateway {

void Budget::SetLimits(const Amounts& limits) {
  const std::scoped_lock lock(mutex_);
  limits_ = limits;
}

Account::~Account() {
  const std::scoped_lock lock(budget_->mutex_);
  for (size_t i = 0; i < held_.values.size(); ++i) budget_->used_.values[i] -= held_.values[i];
}

Balance Account::Enter(const LedgerEntry& entry) {
  using enum LedgerEntry::Verb;
  const std::scoped_lock lock(budget_->mutex_);
  const uint64_t limit = budget_->limits_[entry.resource];
  uint64_t& used = budget_->used_[entry.resource];
  uint64_t& held = held_[entry.resource];
  const auto left_of = [&](uint64_t ceiling) { return ceiling - std::min(ceiling, used); };
  const bool granted = entry.verb == kRefund
                           ? entry.amount <= held
                           : entry.amount <= left_of(entry.verb == kRecord ? kNoLimit : limit);
  if (granted) {
    const uint64_t change = entry.verb == kRefund ? -entry.amount : entry.amount;
    held += change;
    used += change;
  }
  return {.granted = granted, .unused = left_of(limit), .limit = limit};
}

uint64_t Account::held(Resource resource) const {
  const std::scoped_lock lock(budget_->mutex_);
  return held_[resource];
}

}  // namespace gpuwire::gateway
