// What pinned memory, managed memory and callbacks mean for one call (docs/host-memory.md).

#ifndef GPUWIRE_CLIENT_CPP_HOST_SIDE_H_
#define GPUWIRE_CLIENT_CPP_HOST_SIDE_H_

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "client-cpp/call.h"

namespace gpuwire::client {

// Makes a region coherent from now on.
Outcome Share(const Caller& caller, HostRegion& region);

// Whether queued work may yet read or write memory of this process.
bool StreamsUseHost(Connection& connection);

// It asks the worker only while the session has a capture.
Outcome AskIfCaptured(const Caller& caller, uint64_t stream, bool& captured);

// Its methods are the steps of the call, in order.
class HostSide {
 public:
  HostSide(const Caller& caller, const Request& request) : caller_(caller), request_(request) {}

  // Once the request is described. It may make calls of its own.
  Outcome Plan(Stops::Callback callback);

  // For the fields of session.proto's Call.
  uint64_t mirror() const { return mirror_; }
  uint64_t stop() const { return stop_; }
  // Sends what the program has changed. `extents` are the request's, if they are known.
  uint64_t SendDifferences(const std::vector<uint64_t>* extents);

  // Once the call has returned.
  Outcome Finish(Outcome outcome);

 private:
  bool IsBlockingCopy() const;
  Outcome InOwnEnum(Outcome outcome) const;
  Outcome PlanOperands();
  Outcome PlanKernel();
  Outcome ShareWhatATableNames();
  Outcome PlanCopy(const wire::Rows& rows);

  const Caller& caller_;
  const Request& request_;
  std::vector<HostRegions::Operand> operands_;
  std::vector<size_t> places_;  // Of those among the request's addresses.
  bool launches_ = false;       // It runs a kernel, which may follow addresses of its own.
  uint64_t mirror_ = 0;
  uint64_t stop_ = 0;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_HOST_SIDE_H_
