// Process-wide settings that take thread hand-offs and sleeps out of gRPC's round trip.

#ifndef GPUWIRE_PROTO_WIRE_GRPC_TUNING_H_
#define GPUWIRE_PROTO_WIRE_GRPC_TUNING_H_

#include <atomic>
#include <chrono>

namespace gpuwire::wire {

// Call it before any other use of gRPC. A setting that the environment gives is left alone.
void PollInCallingThreads();

// Until when a message is likely enough to be worth polling for. Thread-safe.
class Expectation {
 public:
  void For(std::chrono::microseconds time) {
    until_.store(std::chrono::steady_clock::now() + time, std::memory_order_relaxed);
  }
  bool holds() const {
    return std::chrono::steady_clock::now() < until_.load(std::memory_order_relaxed);
  }

 private:
  std::atomic<std::chrono::steady_clock::time_point> until_ = {};
};

// After PollInCallingThreads, a thread that waits inside gRPC polls instead of sleeping for as long
// as its expectation holds. That is the one of its innermost Heeding, or else this one.
Expectation& CommonExpectation();

class Heeding {
 public:
  explicit Heeding(const Expectation& expectation);
  Heeding(const Heeding&) = delete;
  Heeding& operator=(const Heeding&) = delete;
  ~Heeding();

 private:
  const Expectation* const outer_;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_GRPC_TUNING_H_
