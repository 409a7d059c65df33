// A session outlives its connections, and its client hears of a drain or a loss.

#include <algorithm>
#include <atomic>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class Proxy {
 public:
  explicit Proxy(const TestServer& server)
      : process_("tests/faulty_proxy",
                 {server.address().substr(server.address().rfind(':') + 1), folder_.path()}) {
    EXPECT_TRUE(Eventually([&] { return process_.output().ends_with('\n'); }));
    address_ = "127.0.0.1:" + std::to_string(std::stoi(process_.output()));
  }

  const std::string& address() const { return address_; }
  int cuts() const { return static_cast<int>(std::ranges::count(process_.output(), '\n')) - 1; }
  void Start(const char* fault) { std::ofstream(folder_.path() + "/" + fault).put('1'); }
  void Stop(const char* fault) { std::filesystem::remove(folder_.path() + "/" + fault); }

 private:
  TemporaryFolder folder_;
  Process process_;
  std::string address_;
};

template <typename T>
std::future<T> Hear(Session& session, void (Session::*listen)(std::function<void(T)>)) {
  const auto heard = std::make_shared<std::promise<T>>();
  (session.*listen)([heard](T news) { heard->set_value(std::move(news)); });
  return heard->get_future();
}

template <typename T>
bool Arrives(const std::future<T>& news) {
  return news.wait_for(kPatience) == std::future_status::ready;
}

class ResumptionTest : public ClientTest {
 protected:
  explicit ResumptionTest(std::vector<std::string> flags = {"--grace_period=10m"})
      : ClientTest(std::move(flags)) {}

  Proxy proxy_{server_};
  Session far_{{.server = proxy_.address()}};
  SessionScope through_proxy_{far_};
};

TEST_F(ResumptionTest, EveryCallAndByteCountsOnceThroughCuts) {
  constexpr int kCount = (3 << 18) + 5;  // Several chunks, and a short one.
  constexpr size_t kBytes = kCount * sizeof(float);
  const Scaler scaler;
  float* const x = Allocate<float>(kCount);
  float* const sum = Allocate<float>(kCount);
  float* pinned = nullptr;
  ASSERT_OK(cudaMallocHost(reinterpret_cast<void**>(&pinned), 1024 * sizeof(float)));
  ASSERT_OK(cudaMemsetAsync(sum, 0, kBytes, scaler.stream));
  std::vector<float> added(kCount);
  std::vector<float> expected(kCount);
  std::vector<float> found(kCount);
  std::atomic<int> callbacks = 0;
  const float one = 1;

  proxy_.Start("cut");
  int rounds = 0;
  // On the same host, the one connection carries only heartbeats.
  for (const int cuts = far_.transport() == "grpc" ? 200 : 20; proxy_.cuts() < cuts; ++rounds) {
    for (int i = 0; i < kCount; ++i) added[i] = (i + rounds) % 7;
    for (int i = 0; i < kCount; ++i) expected[i] += added[i] * (i < 1024 ? 21 : 1);
    ASSERT_OK(cudaMemcpyAsync(x, added.data(), kBytes, cudaMemcpyHostToDevice, scaler.stream));
    std::ranges::fill(added, -1);  // What is sent again must not come from here.
    for (int i = 0; i <= 20; ++i) {
      ASSERT_OK(cublasSaxpy(scaler.handle, i == 0 ? kCount : 1024, &one, x, 1, sum, 1));
    }
    ASSERT_OK(cudaLaunchHostFunc(
        scaler.stream, [](void* count) { ++*static_cast<std::atomic<int>*>(count); }, &callbacks));
    ASSERT_OK(cudaMemcpyAsync(pinned, sum, 4096, cudaMemcpyDeviceToHost, scaler.stream));
    ASSERT_OK(cudaMemcpyAsync(found.data(), sum, kBytes, cudaMemcpyDeviceToHost, scaler.stream));
    ASSERT_OK(cudaStreamSynchronize(scaler.stream));
    ASSERT_TRUE(found == expected) << "round " << rounds;
    ASSERT_TRUE(std::equal(pinned, pinned + 1024, expected.begin()));
  }
  proxy_.Stop("cut");
  EXPECT_EQ(callbacks, rounds);
}

TEST_F(ResumptionTest, ClosingOrExitingEndsTheSessionAtOnce) {
  pid_t worker = 0;
  {
    const SessionScope scope(NewSession());
    worker = InspectWorker(Scaler()).worker;
  }
  EXPECT_TRUE(Eventually([&] { return !IsRunning(worker); }));

  const Gate gate(server_);
  Process client("tests/probe", {std::to_string(gate.hold_stream())},
                 {"GPUWIRE_SERVER=" + server_.address()});
  worker = gate.AwaitVisitor().worker;
  gate.Release();
  EXPECT_EQ(client.Wait(), 0);
  EXPECT_TRUE(Eventually([&] { return !IsRunning(worker); }));
}

TEST_F(ResumptionTest, KilledWorkerIsNotWaitedFor) {
  const std::future<std::string> early = Hear(far_, &Session::OnLost);
  kill(InspectWorker(Scaler()).worker, SIGKILL);
  ASSERT_TRUE(Arrives(early));
  std::future<std::string> late = Hear(far_, &Session::OnLost);
  ASSERT_TRUE(Arrives(late));
  EXPECT_THAT(late.get(), HasSubstr("died of signal 9"));
}

TEST_F(ResumptionTest, RestartedServerRefusesWhatWasBeforeUntilAReset) {
  char* const before = Allocate(kMiB);
  cudaStream_t stream = NewStream();
  server_.process().Signal(SIGKILL);
  server_.process().Wait();
  const TestServer again({"--listen=" + server_.address()});
  EXPECT_EQ(cudaMemcpy(Bytes(1).data(), before, 1, cudaMemcpyDeviceToHost),
            cudaErrorDevicesUnavailable);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("the server restarted"));
  ASSERT_OK(cudaDeviceReset());
  EXPECT_TRUE(RoundTrips(Allocate(kMiB), kMiB));
  EXPECT_EQ(cudaMemset(before, 0, 1), cudaErrorInvalidValue);
  EXPECT_EQ(cudaStreamQuery(stream), cudaErrorInvalidResourceHandle);
}

class HalfOpenTest : public ResumptionTest {
 protected:
  HalfOpenTest() : ResumptionTest({"--grace_period=5s", "--heartbeat=100ms"}) {}
};

TEST_F(HalfOpenTest, FrozenConnectionIsReplaced) {
  char* const memory = Allocate(4 * kMiB);
  const Bytes bytes = Pattern(4 * kMiB, 1);
  Upload(memory, bytes);
  proxy_.Start("freeze");
  TestThread thread;
  std::future<int> same = thread.Start([&] { return Download(memory, bytes.size()) == bytes; });
  if (far_.transport() == "grpc") {
    EXPECT_TRUE(IsBlocked(same));
  }
  proxy_.Stop("freeze");
  EXPECT_TRUE(same.get());
}

TEST_F(HalfOpenTest, BothSidesGiveUpAfterTheGracePeriod) {
  const pid_t worker = InspectWorker(Scaler()).worker;
  std::future<std::string> lost = Hear(far_, &Session::OnLost);
  proxy_.Start("freeze");
  ASSERT_TRUE(Arrives(lost));
  EXPECT_THAT(lost.get(), HasSubstr("could not be restored within 5000 ms"));
  EXPECT_EQ(cudaDeviceSynchronize(), cudaErrorDevicesUnavailable);
  EXPECT_TRUE(Eventually([&] { return !IsRunning(worker); }));
  EXPECT_TRUE(
      Eventually([&] { return server_.log().find("--grace_period") != std::string::npos; }));
}

class DrainNewsTest : public ResumptionTest {
 protected:
  DrainNewsTest() : ResumptionTest({"--drain_time=10m"}) {}
};

TEST_F(DrainNewsTest, ListenerHearsTheDeadlineAndTheSessionGoesOn) {
  const Scaler scaler;
  auto draining = Hear(far_, &Session::OnDraining);
  std::future<std::string> lost = Hear(far_, &Session::OnLost);
  server_.process().Signal(SIGTERM);
  ASSERT_TRUE(Arrives(draining));
  const auto left = draining.get() - std::chrono::system_clock::now();
  EXPECT_TRUE(left > std::chrono::minutes(5) && left < std::chrono::minutes(11));
  EXPECT_EQ(scaler.Read(), 1);
  server_.process().Signal(SIGTERM);
  ASSERT_TRUE(Arrives(lost));
  EXPECT_THAT(lost.get(), HasSubstr("shutting down"));
}

}  // namespace
}  // namespace gpuwire::test
