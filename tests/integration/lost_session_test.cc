// When a client, a worker or the server dies, the others get errors and clean up. Nothing hangs.

#include <unistd.h>

#include <csignal>
#include <string>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

constexpr cudaError_t kLost = cudaErrorDevicesUnavailable;

enum class Victim { kWorker, kServer, kServerPolitely };

class LostSessionTest : public ClientTest, public testing::WithParamInterface<Victim> {
 protected:
  void Kill() {
    if (GetParam() == Victim::kWorker) {
      kill(worker_, SIGKILL);
    } else {
      server_.process().Signal(GetParam() == Victim::kServer ? SIGKILL : SIGTERM);
    }
    EXPECT_TRUE(Eventually([&] { return !IsRunning(worker_); }));
  }

  // The session's stream is held, so `task` is still in its call when the victim dies.
  void KillDuring(const std::function<int()>& task) {
    TestThread thread;
    const Gate gate(server_);
    EXPECT_OK(scaler_.Scale(gate.hold_stream()));
    gate.AwaitVisitor();
    std::future<int> result = StartCall(thread, task);
    EXPECT_TRUE(IsBlocked(result));
    Kill();
    EXPECT_EQ(result.get(), kLost);
  }

  void KillDuringCopy(cudaMemcpyKind kind) {
    Bytes host(192 * kMiB);
    char* const device = Allocate(host.size());
    Upload(device, host, scaler_.stream);
    char* const to = kind == cudaMemcpyHostToDevice ? device : host.data();
    char* const from = kind == cudaMemcpyHostToDevice ? host.data() : device;
    KillDuring([&] { return cudaMemcpyAsync(to, from, host.size(), kind, scaler_.stream); });
  }

  void TearDown() override {
    cudnnHandle_t dnn = nullptr;
    EXPECT_EQ(cudaDeviceSynchronize(), kLost);
    EXPECT_THAT(LastErrorDetail(), testing::HasSubstr("session"));
    EXPECT_EQ(scaler_.Scale(2), CUBLAS_STATUS_EXECUTION_FAILED);
    EXPECT_EQ(cudnnCreate(&dnn), CUDNN_STATUS_EXECUTION_FAILED);
    EXPECT_EQ(TestThread().Run(cudaDeviceSynchronize), kLost);
    if (GetParam() != Victim::kWorker) return static_cast<void>(server_.process().Wait());
    const SessionScope scope(NewSession());
    EXPECT_EQ(Scaler().Read(), 1);
  }

  const Scaler scaler_;
  const pid_t worker_ = InspectWorker(scaler_).worker;
};

TEST_P(LostSessionTest, WhileIdle) { Kill(); }

TEST_P(LostSessionTest, DuringAWait) {
  KillDuring([&] { return cudaStreamSynchronize(scaler_.stream); });
}

TEST_P(LostSessionTest, DuringAnUpload) { KillDuringCopy(cudaMemcpyHostToDevice); }

TEST_P(LostSessionTest, DuringADownload) { KillDuringCopy(cudaMemcpyDeviceToHost); }

std::string VictimName(const testing::TestParamInfo<Victim>& info) {
  if (info.param == Victim::kWorker) return "WorkerKilled";
  return info.param == Victim::kServer ? "ServerKilled" : "ServerStopped";
}

INSTANTIATE_TEST_SUITE_P(, LostSessionTest,
                         testing::Values(Victim::kWorker, Victim::kServer, Victim::kServerPolitely),
                         VictimName);

using SessionEndTest = ClientTest;

TEST_F(SessionEndTest, KilledClientsWorkerEndsEvenInTheMiddleOfACall) {
  const Scaler bystander;
  for (const auto command : {&Gate::hold_stream, &Gate::block_call}) {
    const Gate gate(server_);
    Process client("tests/probe", {std::to_string((gate.*command)())},
                   {"GPUWIRE_SERVER=" + server_.address()});
    const pid_t worker = gate.AwaitVisitor().worker;
    ASSERT_TRUE(IsRunning(worker));
    client.Signal(SIGKILL);
    // Signal 0 finds zombies too.
    EXPECT_TRUE(Eventually([&] { return kill(worker, 0) != 0; }));
  }
  EXPECT_EQ(bystander.Read(), 1);
}

TEST_F(SessionEndTest, SessionsEndWithTheirLastCopyAndLeaveNothing) {
  const auto use_a_session = [&] {
    pid_t worker = 0;
    {
      const SessionScope scope(NewSession());
      worker = InspectWorker(Scaler()).worker;
      EXPECT_TRUE(RoundTrips(Allocate(2 * kMiB), 2 * kMiB));
    }
    EXPECT_TRUE(Eventually([&] { return kill(worker, 0) != 0; }));
  };
  use_a_session();
  const pid_t gateway = server_.process().id();
  const int in_client = DescriptorCount(getpid());
  const int in_gateway = DescriptorCount(gateway);
  constexpr int kSessions = 8;
  for (int i = 0; i < kSessions; ++i) use_a_session();
  EXPECT_TRUE(Eventually([&] { return DescriptorCount(getpid()) < in_client + kSessions; }));
  EXPECT_TRUE(Eventually([&] { return DescriptorCount(gateway) < in_gateway + kSessions; }));
}

}  // namespace
}  // namespace gpuwire::test
