#include "tests/support/server.h"

#include <csignal>
#include <fstream>
#include <iostream>
#include <utility>

#include "gtest/gtest.h"
#include "tests/faults/faults.h"

namespace gpuwire::test {
namespace {

std::vector<std::string> WithCommonFlags(std::vector<std::string> flags,
                                         const std::string& folder) {
  flags.insert(flags.begin(),
               {"--backend=" + Backend(), "--listen=127.0.0.1:0", "--port_file=" + folder + "/port",
                "--backend_overlay=" + TreePath("tests/libgpuwire_faults.so")});
  return flags;
}

}  // namespace

TestServer::TestServer(std::vector<std::string> flags)
    : process_("bin/gpuwired", WithCommonFlags(std::move(flags), folder_.path()),
               {std::string(faults::kFolderVariable) + "=" + folder_.path()}) {
  int port = 0;
  Eventually(
      [&] { return std::ifstream(folder_.path() + "/port") >> port || process_.HasEnded(); });
  if (port == 0) Abandon("gpuwired did not start: " + log());
  address_ = "127.0.0.1:" + std::to_string(port);
}

TestServer::~TestServer() {
  process_.Signal(SIGTERM);
  const int code = process_.Wait();
  EXPECT_TRUE(code == 0 || code == 128 + SIGKILL) << "gpuwired ended with " << code;
  if (testing::Test::HasFailure()) std::cerr << "The server's log:\n" << log();
}

Gate::Gate(TestServer& server) : folder_(server.folder_.path()), number_(server.gates_++) {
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
