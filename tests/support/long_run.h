// For tests that are brief in CI, and go on for GPUWIRE_FUZZ_SECONDS if that is set.

#ifndef GPUWIRE_TESTS_SUPPORT_LONG_RUN_H_
#define GPUWIRE_TESTS_SUPPORT_LONG_RUN_H_

#include <unistd.h>

#include <chrono>
#include <cstdlib>

namespace gpuwire::test {

class LongRun {
 public:
  explicit LongRun(int least_rounds) : least_rounds_(least_rounds) {
    // The watchdog's alarm, if there is one, comes that much later.
    if (const unsigned left = alarm(0); left != 0) alarm(left + extra_.count());
  }

  bool is_long() const { return extra_.count() > 0; }
  bool Wants(int round) const {
    return round < least_rounds_ || std::chrono::steady_clock::now() < start_ + extra_;
  }

 private:
  static std::chrono::seconds Extra() {
    const char* seconds = std::getenv("GPUWIRE_FUZZ_SECONDS");
    return std::chrono::seconds(seconds == nullptr ? 0 : std::strtol(seconds, nullptr, 10));
  }

  const int least_rounds_;
  const std::chrono::seconds extra_ = Extra();
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_LONG_RUN_H_
