// With GPUWIRE_REPORT=waits, the process prints at its exit which calls made it wait.

#ifndef GPUWIRE_CLIENT_CPP_WAIT_REPORT_H_
#define GPUWIRE_CLIENT_CPP_WAIT_REPORT_H_

#include <chrono>

namespace gpuwire::client {

// While it lives, the thread's waits count for this function of the API. The outermost one holds.
class ApiCall {
 public:
  explicit ApiCall(const char* function);
  ApiCall(const ApiCall&) = delete;
  ApiCall& operator=(const ApiCall&) = delete;
  ~ApiCall();

 private:
  const bool outermost_;
};

// Counts its own life as one wait.
class TimedWait {
 public:
  // `avoidable` if a call like it need not wait again.
  explicit TimedWait(bool avoidable);
  TimedWait(const TimedWait&) = delete;
  TimedWait& operator=(const TimedWait&) = delete;
  ~TimedWait();

 private:
  const bool avoidable_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_WAIT_REPORT_H_
