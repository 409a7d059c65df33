#include "tests/support/server.h"

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

#include "gtest/gtest.h"
#include "tests/faults/faults.h"

namespace gpuwire::test {
namespace {

constexpr char kNeedsItsOwn[] = "this test needs a server of its own, not GPUWIRE_TEST_SERVER";

std::vector<std::string> WithCommonFlags(std::vector<std::string> flags,
                                         const std::string& folder) {
  flags.insert(flags.begin(),
               {"--backend=" + Backend(), "--listen=127.0.0.1:0", "--drain_time=0s",
                "--grace_period=1s", "--warm_workers=0", "--port_file=" + folder + "/port",
                "--backend_overlay=" + TreePath("tests/libgpuwire_faults.so")});
  return flags;
}

std::vector<std::string> WithFolders(std::vector<std::string> variables, const std::string& faults,
                                     const std::string& temporary) {
  variables.insert(variables.end(),
                   {faults::kFolderVariable + ("=" + faults), "TMPDIR=" + temporary});
  return variables;
}

}  // namespace

TestServer::TestServer(std::vector<std::string> flags, std::vector<std::string> variables) {
  if (const char* const outside = std::getenv("GPUWIRE_TEST_SERVER")) {
    if (!flags.empty() || !variables.empty()) Abandon(kNeedsItsOwn);
    address_ = outside;
    return;
  }
  process_ = std::make_unique<Process>(
      "bin/gpuwired", WithCommonFlags(flags, folder_.path()),
      WithFolders(std::move(variables), folder_.path(), temporary_.path()));
  int port = -1;
  Eventually(
      [&] { return std::ifstream(folder_.path() + "/port") >> port || process_->HasEnded(); });
  if (port < 0) Abandon("gpuwired did not start: " + log());
  address_ = "127.0.0.1:" + std::to_string(port);
  for (std::string& flag : flags) {
    if (flag.starts_with("--listen=unix:")) address_ = std::move(flag.erase(0, flag.find('=') + 1));
  }
}

TestServer::~TestServer() {
  if (!process_) return;
  process_->Signal(SIGTERM);
  const int code = process_->Wait();
  EXPECT_TRUE(code == 0 || code == 128 + SIGKILL) << "gpuwired ended with " << code;
  if (testing::Test::HasFailure()) std::cerr << "The server's log:\n" << log();
}

Process& TestServer::process() const {
  if (!process_) Abandon(kNeedsItsOwn);
  return *process_;
}

int TestServer::CountInLog(const std::string& words) const {
  return static_cast<int>(std::ranges::count_if(Lines(log()), [&](const std::string& line) {
    return line.find(words) != std::string::npos;
  }));
}

void TestServer::AwaitLog(const std::string& words, const std::function<void()>& cause) const {
  const int before = CountInLog(words);
  cause();
  EXPECT_TRUE(Eventually([&] { return CountInLog(words) > before; })) << words;
}

std::vector<pid_t> TestServer::Workers() const {
  std::vector<pid_t> workers;
  const std::string parent = "PPid:\t" + std::to_string(process().id()) + "\n";
  for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
    if (ReadFile(entry.path() / "status").find(parent) == std::string::npos) continue;
    workers.push_back(std::stoi(entry.path().filename().string()));
  }
  return workers;
}

void TestServer::PrepareAttempt(const std::string& verb, const std::string& target) const {
  std::ofstream(faults::AttemptFile(folder_.path())) << verb << "\n" << target << "\n";
}

Gate::Gate(TestServer& server) : folder_(server.folder_.path()), number_(server.gates_++) {
  if (!server.process_) Abandon(kNeedsItsOwn);
  if (number_ >= faults::kGates) Abandon("the server has no more gates");
}

float Gate::hold_stream() const { return faults::HoldStream(number_); }

float Gate::block_call() const { return faults::BlockCall(number_); }

Gate::Visitor Gate::AwaitVisitor() const {
  Visitor visitor;
  const bool arrived = Eventually([&] {
    std::ifstream file(faults::HeldFile(folder_, number_));
    return static_cast<bool>(file >> visitor.worker >> visitor.heap_bytes);
  });
  if (!arrived || visitor.worker <= 1) Abandon("no worker reached the gate");
  return visitor;
}

void Gate::Release() const { std::ofstream(faults::ReleaseFile(folder_, number_)).close(); }

}  // namespace gpuwire::test
