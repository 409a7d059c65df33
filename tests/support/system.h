// What tests need to know about the machine and its processes.

#ifndef GPUWIRE_TESTS_SUPPORT_SYSTEM_H_
#define GPUWIRE_TESTS_SUPPORT_SYSTEM_H_

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace gpuwire::test {

inline constexpr size_t kKiB = 1024;
inline constexpr size_t kMiB = 1024 * kKiB;

// How long a test waits for something that must happen. Only a hang takes this long.
inline constexpr std::chrono::seconds kPatience{60};

// Polls `condition`. False if it has not held within kPatience.
bool Eventually(const std::function<bool()>& condition);

// A file of the tree that holds this binary in its tests/ folder.
std::string TreePath(std::string_view relative);

// GPUWIRE_TEST_BACKEND, by default "cpu".
std::string Backend();
inline bool OnGpu() { return Backend() == "cuda"; }

// Empty if the file is missing.
std::string ReadFile(const std::string& path);
std::vector<std::string> Lines(const std::string& text);

// False for a process that has exited, whether or not it has been reaped.
bool IsRunning(pid_t process);
// A line of a file in /proc, which counts in KiB. Zero if it is missing.
size_t ProcBytes(const std::string& file, const std::string& name);
int ThreadCount(pid_t process);
int DescriptorCount(pid_t process);

// A new folder, which is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// A loopback port that belongs to the test, and where no server answers.
class DeadPort {
 public:
  enum Kind { kRefuses, kNeverAnswers };

  explicit DeadPort(Kind kind);
  DeadPort(const DeadPort&) = delete;
  DeadPort& operator=(const DeadPort&) = delete;
  ~DeadPort();

  const std::string& address() const { return address_; }

 private:
  int socket_;
  std::string address_;
};

// Ends the test binary, for a failure of the test's own set-up.
[[noreturn]] void Abandon(const std::string& reason);

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_SYSTEM_H_
