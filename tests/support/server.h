#ifndef GPUWIRE_TESTS_SUPPORT_SERVER_H_
#define GPUWIRE_TESTS_SUPPORT_SERVER_H_

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tests/support/process.h"
#include "tests/support/system.h"

namespace gpuwire::test {

// A real gpuwired on a free loopback port, with the fault library over the backend under test.
// It prints its log if the test has failed.
//
// With GPUWIRE_TEST_SERVER set, it stands for the server there instead. That serves only tests that
// need no flags, no faults and no process.
class TestServer {
 public:
  explicit TestServer(std::vector<std::string> flags = {}, std::vector<std::string> variables = {});
  ~TestServer();

  const std::string& address() const { return address_; }
  Process& process() const;
  std::string log() const { return process_ ? process_->errors() : ""; }
  // How many lines of the log have these words.
  int CountInLog(const std::string& words) const;
  // Runs `cause`, and waits for one more such line.
  void AwaitLog(const std::string& words, const std::function<void()>& cause) const;
  std::vector<pid_t> Workers() const;

  const std::string& fault_folder() const { return folder_.path(); }
  // Its TMPDIR.
  const std::string& temporary_folder() const { return temporary_.path(); }
  // For faults::kAttempt.
  void PrepareAttempt(const std::string& verb, const std::string& target) const;

 private:
  friend class Gate;

  TemporaryFolder folder_;
  TemporaryFolder temporary_;
  std::unique_ptr<Process> process_;
  std::string address_;
  int gates_ = 0;
};

// A place where a worker stops until the test lets it go on, which it does at the latest when this
// object ends. tests/faults/faults.h says how a call gets there.
class Gate {
 public:
  struct Visitor {
    pid_t worker = 0;
    int64_t heap_bytes = 0;
  };

  explicit Gate(TestServer& server);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { Release(); }

  // Values for cublasSscal's alpha.
  float hold_stream() const;
  float block_call() const;

  // Waits until a worker has arrived.
  Visitor AwaitVisitor() const;
  void Release() const;

 private:
  std::string folder_;
  int number_;
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_SERVER_H_
