// Workers that wait for a session.

#include <csignal>
#include <string>
#include <vector>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

// The fixture has a session of its own, with one more worker.
class WarmWorkerTest : public ClientTest {
 protected:
  WarmWorkerTest() : ClientTest({"--warm_workers=2"}) {}

  std::vector<pid_t> AwaitWorkers(size_t count) {
    EXPECT_TRUE(Eventually([&] { return server_.Workers().size() == count; }));
    return server_.Workers();
  }
};

TEST_F(WarmWorkerTest, ASessionTakesOneThatWasWaitingAndAnotherIsStarted) {
  const std::vector<pid_t> waiting = AwaitWorkers(3);
  const SessionScope scope(NewSession());
  EXPECT_THAT(waiting, testing::Contains(InspectWorker(Scaler()).worker));
  AwaitWorkers(4);
}

TEST_F(WarmWorkerTest, ASessionNeverGetsADeadOne) {
  for (const pid_t worker : AwaitWorkers(3)) kill(worker, SIGKILL);
  EXPECT_TRUE(
      Eventually([&] { return server_.log().find("warm worker has died") != std::string::npos; }));
  AwaitWorkers(0);
  const SessionScope scope(NewSession());
  EXPECT_EQ(Scaler().Read(), 1);
}

}  // namespace
}  // namespace gpuwire::test
