// Linked into a test binary, this ends it if one test hangs, with or without ctest.

#include <unistd.h>

#include <csignal>
#include <string>

#include "gtest/gtest.h"

namespace gpuwire::test {
namespace {

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr unsigned kSeconds = 900;
#else
constexpr unsigned kSeconds = 180;
#endif

char message[256];
int message_size = 0;

void GiveUp(int /*signal*/) { _exit(write(STDERR_FILENO, message, message_size) < 0 ? 2 : 1); }

class Watchdog : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo& test) override {
    const std::string line =
        std::string("[  HUNG    ] ") + test.test_suite_name() + "." + test.name() + "\n";
    message_size = static_cast<int>(line.copy(message, sizeof message));
    std::signal(SIGALRM, GiveUp);
    alarm(kSeconds);
  }
};

[[maybe_unused]] const bool kInstalled = [] {
  testing::UnitTest::GetInstance()->listeners().Append(new Watchdog);
  return true;
}();

}  // namespace
}  // namespace gpuwire::test
