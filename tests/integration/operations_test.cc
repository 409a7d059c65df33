// What an operator sees: metrics, the log, and the gpuwire command.

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <map>
#include <string>
#include <vector>

#include "tests/support/tenant_fixture.h"

namespace gpuwire::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ContainsRegex;
using testing::Each;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::Not;

constexpr char kRed[] = "{tenant=\"red\"}";

std::string Get(int port, const std::string& path) {
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  EXPECT_EQ(connect(connection, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  EXPECT_GT(dprintf(connection, "GET %s HTTP/1.0\r\n\r\n", path.c_str()), 0);
  std::string text;
  char buffer[4096];
  for (ssize_t size = 0; (size = read(connection, buffer, sizeof buffer)) > 0;) {
    text.append(buffer, size);
  }
  close(connection);
  return text;
}

class OperationsTest : public TenantTest {
 protected:
  void Serve(std::vector<std::string> flags = {}) {
    flags.insert(flags.end(), {"--metrics_listen=127.0.0.1:0", "--context_memory=0"});
    Start(site_.Tenant("red", "limits { device_memory: '1GiB' sessions: 2 }") +
              site_.Tenant("boss", "admin: true"),
          flags);
  }

  // By name and labels.
  std::map<std::string, double> Scrape() const {
    const std::string log = server_->log();
    const int port = std::stoi(log.substr(log.find("http://127.0.0.1:") + 17));
    std::map<std::string, double> samples;
    for (const std::string& line : Lines(Get(port, "/metrics"))) {
      const size_t space = line.rfind(' ');
      if (line.starts_with("gpuwire_")) samples[line.substr(0, space)] = std::stod(&line[space]);
    }
    return samples;
  }

  double Read(const std::string& series) const { return Scrape().at("gpuwire_" + series); }

  double OfRed(const std::string& name, const std::string& label) const {
    return Read(name + "{tenant=\"red\"," + label + "}");
  }

  // What it prints, once it has ended with `code`.
  std::string Command(const std::string& tenant, std::vector<std::string> words, int code = 0) {
    Process command(
        "bin/gpuwire", std::move(words),
        {"GPUWIRE_SERVER=" + server_->address(), "GPUWIRE_TOKEN_FILE=" + site_.TokenFile(tenant)});
    EXPECT_EQ(command.Wait(), code) << command.errors();
    return command.output() + command.errors();
  }
};

TEST_F(OperationsTest, MetricsCountCallsBytesAndErrorsAndOutliveTheSession) {
  Serve();
  const std::string blas = "library=\"blas\"";
  double calls = 0;
  {
    const SessionScope scope(Open(As("red")));
    const Scaler scaler;
    calls = OfRed("calls_total", blas);
    const double waits = OfRed("waits_total", blas);
    for (int i = 0; i < 100; ++i) EXPECT_OK(scaler.Scale(1));
    EXPECT_OK(scaler.Scale(faults::kFail));
    EXPECT_NE(cudaDeviceSynchronize(), cudaSuccess);
    EXPECT_EQ(cublasSetPointerMode(scaler.handle, cublasPointerMode_t(7)),
              CUBLAS_STATUS_INVALID_VALUE);
    EXPECT_EQ(OfRed("waits_total", blas), waits + 1);
    EXPECT_TRUE(RoundTrips(Allocate(3 * kMiB), 3 * kMiB));
    EXPECT_EQ(OfRed("copied_bytes_total", "direction=\"to_device\""), (3 * kMiB) + 64);
    EXPECT_EQ(OfRed("copied_bytes_total", "direction=\"to_host\""), (3 * kMiB) + 4);
    EXPECT_EQ(Read(std::string("device_memory_bytes") + kRed), (3 * kMiB) + 64);
    EXPECT_EQ(Read("device_memory_bytes{tenant=\"boss\"}"), 0);
    EXPECT_EQ(Read(std::string("sessions") + kRed), 1);
  }
  ASSERT_TRUE(Eventually([&] { return server_->CountInLog("closed") == 1; }));
  EXPECT_EQ(Read(std::string("sessions") + kRed), 0);
  EXPECT_EQ(Read(std::string("device_memory_bytes") + kRed), 0);
  EXPECT_EQ(Read(std::string("sessions_lost_total") + kRed), 0);
  EXPECT_EQ(OfRed("calls_total", blas), calls + 102);
  EXPECT_EQ(OfRed("errors_total", blas), 1);
  EXPECT_EQ(OfRed("deferred_errors_total", blas), 1);
}

TEST_F(OperationsTest, TimeBehindAnotherCallIsQueueTimeAndTimeForTheDeviceIsRunTime) {
  Serve();
  const SessionScope scope(Open(As("red")));
  const Scaler scaler;
  for (const std::string name : {"queue", "run"}) {
    const std::string sum = name + "_seconds_sum" + kRed;
    const double before = Read(sum);
    const Gate gate(*server_);
    EXPECT_OK(scaler.Scale(name == "queue" ? gate.block_call() : gate.hold_stream()));
    gate.AwaitVisitor();
    TestThread thread;
    std::future<int> call = thread.Start([&] { return cudaStreamSynchronize(scaler.stream); });
    for (int i = 0; i < 3; ++i) EXPECT_TRUE(IsBlocked(call));
    gate.Release();
    EXPECT_OK(call.get());
    EXPECT_TRUE(Eventually([&] { return Read(sum) > before + 0.1; })) << name;
  }
}

TEST_F(OperationsTest, MetricsCountDeathsAndRefusals) {
  Serve();
  const Session first = Open(As("red"));
  const pid_t worker = server_->Workers().at(0);
  const Session second = Open(As("red"));
  EXPECT_THAT(RefusalOf(As("red")), HasSubstr("limit on sessions"));
  EXPECT_THAT(RefusalOf({.server = server_->address(), .token = "wrong"}), HasSubstr("token"));
  server_->AwaitLog("died of signal", [&] { kill(worker, SIGKILL); });
  Command("boss", {"kill", "2"});
  EXPECT_EQ(Read("workers_started_total"), 2);
  EXPECT_EQ(Read("worker_deaths_total"), 1);
  EXPECT_EQ(Read("unauthenticated_total"), 1);
  EXPECT_EQ(Read(std::string("sessions_opened_total") + kRed), 2);
  EXPECT_EQ(Read(std::string("sessions_refused_total") + kRed), 1);
  EXPECT_EQ(Read(std::string("sessions_lost_total") + kRed), 2);
}

TEST_F(OperationsTest, WithoutTenantsMemoryIsWhatSessionsHaveAllocated) {
  server_.emplace(std::vector<std::string>{"--metrics_listen=127.0.0.1:0", "--context_memory=0"});
  const SessionScope scope(Open({.server = server_->address()}));
  Allocate(2 * kMiB);
  EXPECT_OK(cudaFree(Allocate(kMiB)));
  EXPECT_EQ(Read("device_memory_bytes{tenant=\"\"}"), 2 * kMiB);
}

TEST_F(OperationsTest, AWorkerThatLiesSpoilsOnlyItsTenantsCountersAndWithinBounds) {
  Serve();
  const SessionScope scope(Open(As("red")));
  Allocate(kMiB);
  const auto fill_counters = [&](const char* byte) {
    server_->PrepareAttempt("counters", byte);
    EXPECT_EQ(cudaSetDevice(faults::kAttempt), faults::kAttemptSucceeded);
    return Scrape();
  };
  const std::map<std::string, double> honest = Scrape();
  const std::map<std::string, double> high = fill_counters("127");
  const std::map<std::string, double> low = fill_counters("0");
  ASSERT_EQ(high.size(), honest.size());
  for (const auto& [series, value] : honest) {
    const bool counted = series.find("\"red\"") != std::string::npos &&
                         series.find("memory") == std::string::npos &&
                         series.find("sessions") == std::string::npos;
    EXPECT_EQ(high.at(series) > value, counted) << series;
    EXPECT_LT(high.at(series), 1e16) << series;
    EXPECT_GE(low.at(series), high.at(series)) << series;
  }
}

TEST_F(OperationsTest, TheDashboardUsesOnlyMetricsThatExist) {
  Serve();
  std::string names;
  for (const auto& [series, value] : Scrape())
    names += " " + series.substr(0, series.find('{')) + " ";
  const std::string text = ReadFile(TreePath("tests/deploy/grafana-dashboard.json"));
  int uses = 0;
  for (size_t at = 0; (at = text.find("gpuwire_", at + 1)) != std::string::npos; ++uses) {
    const std::string name = text.substr(at, text.find_first_of("{,[) \"", at) - at);
    EXPECT_THAT(names, HasSubstr(" " + name + " "));
  }
  EXPECT_GT(uses, 20);
}

TEST_F(OperationsTest, MetricsAreOffUnlessAskedForAndBadFlagsAreNamed) {
  const DeadPort taken(DeadPort::kNeverAnswers);
  EXPECT_EQ(TestServer().CountInLog("metrics"), 0);
  for (const std::string& flag : std::vector<std::string>{
           "--metrics_listen=9447", "--metrics_listen=" + taken.address(), "--health_listen=7448",
           "--health_listen=" + taken.address(), "--log_format=xml"}) {
    Process server("bin/gpuwired", {"--backend=cpu", "--listen=127.0.0.1:0", flag});
    EXPECT_EQ(server.Wait(), 1);
    EXPECT_THAT(server.errors(), HasSubstr(flag.substr(0, flag.find('='))));
  }
}

TEST_F(OperationsTest, TheHealthPortNeedsNoTokenServesNothingElseAndFollowsTheDrain) {
  Serve({"--health_listen=127.0.0.1:0", "--drain_time=1m"});
  const std::string log = server_->log();
  const std::string port =
      std::to_string(std::stoi(log.substr(log.find("are at 127.0.0.1:") + 17)));
  const std::string there = "--server=127.0.0.1:" + port;
  Process anonymous("bin/gpuwire", {"health", "--json", there});
  EXPECT_EQ(anonymous.Wait(), 0) << anonymous.errors();
  EXPECT_EQ(anonymous.output(), "{\"server\":\"127.0.0.1:" + port + "\",\"serving\":true}\n");
  EXPECT_THAT(Command("boss", {"sessions", there}, 1), HasSubstr("is no gpuwire server"));

  const Session session = Open(As("red"));
  server_->AwaitLog("draining", [&] { server_->process().Signal(SIGTERM); });
  EXPECT_THAT(Command("red", {"health", there}, 1), HasSubstr("is draining"));
  EXPECT_THAT(Command("red", {"health"}, 1), HasSubstr("is draining"));
}

TEST_F(OperationsTest, EveryLineOfTheJsonLogIsAnObjectAndTheWorkersNameTheirTenant) {
  Serve({"--log_format=json"});
  const SessionScope scope(Open(As("red")));
  server_->AwaitLog("after it had returned", [] { Scaler().Scale(faults::kFail); });
  const std::vector<std::string> lines = Lines(server_->log());
  EXPECT_THAT(lines,
              Each(MatchesRegex(R"(\{"time":"[-0-9T:.]+Z","level":"[a-z]+",)"
                                R"(("session":1,"tenant":"red",)?"message":"([^"\\]|\\.)*"\})")));
  EXPECT_THAT(lines, Contains(HasSubstr(R"("tenant":"red","message":"opened for gpuwire C++)")));
  EXPECT_THAT(lines, Contains(ContainsRegex(R"("warning","session":1,"tenant":"red".*Sscal)")));
}

TEST_F(OperationsTest, CommandsPrintJson) {
  Serve();
  const SessionScope scope(Open(As("red")));
  EXPECT_TRUE(RoundTrips(Allocate(1000), 1000));
  EXPECT_THAT(Command("red", {"status", "--json"}),
              HasSubstr(R"("sessions":1,"load":1,"draining":false})"));
  EXPECT_THAT(Command("boss", {"sessions", "--json"}),
              AllOf(HasSubstr(R"("session":1,"tenant":"red")"),
                    HasSubstr(R"("errors":0,"bytes_to_device":1000,"bytes_to_host":1000,)")));
  EXPECT_EQ(Command("red", {"top", "--json"}, 1).substr(0, 10), R"({"error":")");
  EXPECT_EQ(Command("boss", {"kill", "1", "--json"}), "{\"ended\":1}\n");
  EXPECT_THAT(Command("boss", {"token", site_.Path("new"), "--json"}),
              ContainsRegex(R"(/new","token_sha256":"[0-9a-f]{64}"\})"));
}

TEST_F(OperationsTest, TopPutsTheBusySessionFirst) {
  Serve();
  const Session idle = Open(As("boss"));
  const SessionScope scope(Open(As("red")));
  TestThread thread;
  std::atomic<bool> done = false;
  std::future<int> work = thread.Start([&] {
    while (!done && cudaDeviceSynchronize() == cudaSuccess) usleep(1000);
    return 0;
  });
  const std::string table = Command("boss", {"top", "--interval=0.5"});
  const std::string json = Command("boss", {"top", "--json", "--interval=0.01", "--count=2"});
  done = true;
  work.wait();
  EXPECT_THAT(Lines(table), testing::ElementsAre(HasSubstr("CALLS/S"),
                                                 ContainsRegex("^2 +red +0 +[1-9][0-9]* +[1-9]"),
                                                 ContainsRegex("^1 +boss +0 +0 +0 ")));
  EXPECT_THAT(Lines(json), AllOf(testing::SizeIs(2), Each(HasSubstr("\"calls_per_second\":0,"))));
}

TEST_F(OperationsTest, DoctorMeasuresOrNamesTheCause) {
  Serve();
  EXPECT_THAT(
      Command("red", {"doctor", "--json"}),
      ContainsRegex(
          R"("latency_seconds":[0-9].*"bytes_to_host_per_second":[1-9].*,"ok":true,"checks")"));
  const DeadPort dead(DeadPort::kRefuses);
  const auto failure = [&](const std::string& flag) { return Command("red", {"doctor", flag}, 1); };
  EXPECT_THAT(failure("--server=" + dead.address()), ContainsRegex("server +FAILED +no server"));
  EXPECT_THAT(failure("--server=nowhere"), ContainsRegex("settings +FAILED .*HOST:PORT"));
  EXPECT_THAT(failure("--tls=on"), ContainsRegex("server +FAILED .*TLS"));
  EXPECT_THAT(failure("--token_file=" + site_.Write("wrong", "wrong")),
              ContainsRegex("server +FAILED .*no tenant has this token"));
  ASSERT_TRUE(Eventually([&] { return server_->CountInLog("closed") == 1; }));
  const Session taken[] = {Open(As("red")), Open(As("red"))};
  EXPECT_THAT(failure("--tls=off"), AllOf(ContainsRegex("session +FAILED .*limit on sessions"),
                                          Not(HasSubstr("latency"))));
}

TEST(WaitReportTest, NamesTheFunctionsThatWaited) {
  const TestServer server;
  Process client("tests/probe", {"2"},
                 {"GPUWIRE_SERVER=" + server.address(), "GPUWIRE_REPORT=waits"});
  EXPECT_EQ(client.Wait(), 0);
  EXPECT_THAT(
      Lines(client.errors()),
      AllOf(Contains(ContainsRegex("^gpuwire: +1 +0 +[0-9.]+ +[0-9.]+  cudaDeviceSynchronize$")),
            Contains(ContainsRegex("^gpuwire: +1 +1 .*  cublasSscal"))));
}

}  // namespace
}  // namespace gpuwire::test
