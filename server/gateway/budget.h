// What a tenant's sessions hold, against its limits.

#ifndef GPUWIRE_SERVER_GATEWAY_BUDGET_H_
#define GPUWIRE_SERVER_GATEWAY_BUDGET_H_

#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "server/worker_contract.h"

namespace gpuwire::gateway {

// Thread-safe. A limit is a ceiling, and reserves nothing.
class Budget {
 public:
  // Nothing is taken from those who hold more already.
  void SetLimits(const Amounts& limits);

 private:
  friend class Account;

  std::mutex mutex_;
  Amounts limits_ = kNoLimits;
  Amounts used_;
};

// One holder's part of a budget. Whatever the amounts, it never gives back more than it has taken.
// Thread-safe.
class Account {
 public:
  explicit Account(std::shared_ptr<Budget> budget) : budget_(std::move(budget)) {}
  Account(const Account&) = delete;
  Account& operator=(const Account&) = delete;
  ~Account();

  Balance Charge(Resource resource, uint64_t amount) {
    return Enter({LedgerEntry::Verb::kCharge, resource, amount});
  }
  // The resource must be one of the enum's.
  Balance Enter(const LedgerEntry& entry);
  uint64_t held(Resource resource) const;

 private:
  const std::shared_ptr<Budget> budget_;
  Amounts held_;  // Guarded by the budget's mutex.
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_BUDGET_H_
