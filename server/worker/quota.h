// What the session may hold. Its own limits are kept here, and its tenant's by the gateway.

#ifndef GPUWIRE_SERVER_WORKER_QUOTA_H_
#define GPUWIRE_SERVER_WORKER_QUOTA_H_

#include <cstdint>
#include <string>

#include "server/worker_contract.h"

// A worker serves one session, so these are plain functions. Thread-safe after AwaitSession.
namespace gpuwire::worker::quota {

// Tells the gateway that the worker is ready, and waits until a session takes it. Gives the file of
// the tenant's IPC handles.
int AwaitSession();

uint64_t SessionLimit(Resource resource);
// The tighter of the session's and the tenant's.
Balance BalanceOf(Resource resource);

// False if it passes a limit.
bool Charge(Resource resource, uint64_t amount);
void Refund(Resource resource, uint64_t amount);
// Why Charge or SetAside has failed, as the end of a sentence: "the 5 left of ...".
std::string WhatIsLeft(Resource resource);

// For memory that the program has not allocated itself, which only the tenant's limit counts.
bool SetAside(Resource resource, uint64_t amount);
bool IsTooMuchForTenant(Resource resource, uint64_t amount);
void SetAsideAnyway(Resource resource, uint64_t amount);
void GiveBack(Resource resource, uint64_t amount);
// What CUDA adds to an allocation of device memory.
uint64_t RoundingOf(uint64_t size);

// Has the gateway start a compiler, and gives its id and its socket. The id is 0 if that fails.
uint64_t StartCompiler(int& socket);
void EndCompiler(uint64_t id);

// Empty if there is room for one more handle of a kind, and else the reason.
std::string RefusalOfHandle(int kind);

// Counts a handle, whatever the limits, for as long as it lives.
class HandleCharge {
 public:
  explicit HandleCharge(int kind);
  HandleCharge(const HandleCharge&) = delete;
  HandleCharge& operator=(const HandleCharge&) = delete;
  ~HandleCharge();

 private:
  const uint64_t bytes_;
};

}  // namespace gpuwire::worker::quota

#endif  // GPUWIRE_SERVER_WORKER_QUOTA_H_
