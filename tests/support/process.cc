#include "tests/support/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <string_view>

namespace gpuwire::test {
namespace {

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

bool Redirect(int descriptor, const std::string& path) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  return file >= 0 && dup2(file, descriptor) >= 0;
}

}  // namespace

Process::Process(const std::string& program, std::vector<std::string> arguments,
                 std::vector<std::string> variables) {
  arguments.insert(arguments.begin(), TreePath(program));
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view own = *variable;
    if (!own.starts_with("GPUWIRE_") || own.starts_with("GPUWIRE_TRANSPORT=")) {
      variables.emplace_back(own);
    }
  }
  const std::vector<char*> argv = Pointers(arguments);
  const std::vector<char*> envp = Pointers(variables);
  const std::string output_file = folder_.path() + "/output";
  const std::string errors_file = folder_.path() + "/errors";

  // Not fork(), whose handlers would stop and restart gRPC in the test.
  id_ = static_cast<pid_t>(syscall(SYS_fork));
  if (id_ < 0) Abandon("cannot start " + program);
  if (id_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (Redirect(STDOUT_FILENO, output_file) && Redirect(STDERR_FILENO, errors_file)) {
    execve(argv[0], argv.data(), envp.data());
  }
  _exit(127);
}

Process::~Process() {
  Signal(SIGKILL);
  Wait();
}

std::string Process::output() const { return ReadFile(folder_.path() + "/output"); }

std::string Process::errors() const { return ReadFile(folder_.path() + "/errors"); }

bool Process::HasEnded() {
  int status = 0;
  if (!code_ && waitpid(id_, &status, WNOHANG) == id_) {
    code_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return code_.has_value();
}

void Process::Signal(int signal) {
  if (!HasEnded()) kill(id_, signal);
}

int Process::Wait() {
  Eventually([this] { return HasEnded(); });
  return code_.value_or(-1);
}

}  // namespace gpuwire::test
