#ifndef GPUWIRE_TESTS_SUPPORT_PROCESS_H_
#define GPUWIRE_TESTS_SUPPORT_PROCESS_H_

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "tests/support/system.h"

namespace gpuwire::test {

// A child process, which outlives neither this object nor the thread that made it.
class Process {
 public:
  // `program` is relative to the tree. The child gets `variables` (NAME=VALUE) and the test's own,
  // without gpuwire's settings but for the transport.
  Process(const std::string& program, std::vector<std::string> arguments,
          std::vector<std::string> variables = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  std::string output() const;
  std::string errors() const;

  bool HasEnded();
  void Signal(int signal);
  // The exit code, 128 plus the signal that killed it, or -1 if it has not ended within kPatience.
  int Wait();

 private:
  TemporaryFolder folder_;
  pid_t id_;
  std::optional<int> code_;
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_PROCESS_H_
