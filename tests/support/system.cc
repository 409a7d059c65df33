#include "tests/support/system.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

namespace gpuwire::test {
namespace {

namespace fs = std::filesystem;

std::string ProcPath(pid_t process, const char* name) {
  return "/proc/" + std::to_string(process) + "/" + name;
}

int CountEntries(const std::string& folder) {
  return static_cast<int>(std::distance(fs::directory_iterator(folder), {}));
}

}  // namespace

bool Eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return true;
}

std::string TreePath(std::string_view relative) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / relative;
}

std::string Backend() {
  const char* const backend = std::getenv("GPUWIRE_TEST_BACKEND");
  return backend != nullptr ? backend : "cpu";
}

std::string ReadFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::vector<std::string> Lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool IsRunning(pid_t process) {
  const std::string stat = ReadFile(ProcPath(process, "stat"));
  return !stat.empty() && stat.find(") Z ") == std::string::npos;
}

size_t ProcBytes(const std::string& file, const std::string& name) {
  const std::string text = ReadFile("/proc/" + file);
  const size_t line = text.find(name + ":");
  return line == std::string::npos ? 0 : kKiB * std::stoull(text.substr(line + name.size() + 1));
}

int ThreadCount(pid_t process) { return CountEntries(ProcPath(process, "task")); }

int DescriptorCount(pid_t process) { return CountEntries(ProcPath(process, "fd")); }

TemporaryFolder::TemporaryFolder() : path_(fs::temp_directory_path() / "gpuwire-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) Abandon("cannot create " + path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

// A port that is bound but not listening refuses connections, and nobody else can take it.
DeadPort::DeadPort(Kind kind) : socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in place{};
  place.sin_family = AF_INET;
  place.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  socklen_t size = sizeof place;
  auto* const generic = reinterpret_cast<sockaddr*>(&place);
  if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0 ||
      (kind == kNeverAnswers && listen(socket_, 16) != 0)) {
    Abandon("cannot bind a loopback port");
  }
  address_ = "127.0.0.1:" + std::to_string(ntohs(place.sin_port));
}

DeadPort::~DeadPort() { close(socket_); }

void Abandon(const std::string& reason) {
  std::fprintf(stderr, "The test cannot go on: %s\n", reason.c_str());
  std::fflush(nullptr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gpuwire::test
