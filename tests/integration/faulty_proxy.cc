// faulty_proxy PORT FOLDER: forwards connections to that port on loopback, and prints its own port.
// While FOLDER has a file called
//   cut     each connection is reset after a random time or number of bytes, and a line is printed;
//   freeze  each connection stops for good, and stays open.

#include <poll.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "tests/support/loopback_proxy.h"

namespace {

using Clock = std::chrono::steady_clock;

const char* folder;
std::atomic<unsigned> connections;

bool IsOn(const char* fault) {
  return access((std::string(folder) + "/" + fault).c_str(), F_OK) == 0;
}

// Each order of magnitude is as likely as the next.
int64_t Between(std::mt19937& random, double low, double high) {
  return std::llround(low * std::pow(high / low, std::uniform_real_distribution<>()(random)));
}

struct Connection {
  // False if it is to be cut.
  bool Forward(int from, int to) {
    std::vector<char> bytes(64 << 10);
    for (pollfd readable = {from, POLLIN, 0}; !over;) {
      const bool ready = poll(&readable, 1, 5) > 0;
      while (IsOn("freeze")) pause();
      const bool cutting = IsOn("cut");
      if (cutting && Clock::now() > deadline) return false;
      if (!ready) continue;
      const ssize_t size = recv(from, bytes.data(), bytes.size(), 0);
      if (size <= 0) break;
      const int64_t allowed = cutting ? std::clamp<int64_t>(budget.fetch_sub(size), 0, size) : size;
      // If this fails, the other direction ends the connection, once it has passed on the last
      // bytes.
      send(to, bytes.data(), allowed, MSG_NOSIGNAL);
      if (allowed < size) return false;
    }
    return true;
  }

  std::mt19937 random{++connections};
  const Clock::time_point deadline =
      Clock::now() + std::chrono::milliseconds(Between(random, 5, 400));
  std::atomic<int64_t> budget = Between(random, 1e3, 3e7);
  std::atomic<bool> over = false;
};

void Serve(int client, int server) {
  Connection connection;
  const auto run = [&](int from, int to) {
    const bool intact = connection.Forward(from, to);
    if (connection.over.exchange(true) || intact) return;
    const linger reset = {.l_onoff = 1, .l_linger = 0};
    for (const int side : {client, server}) {
      setsockopt(side, SOL_SOCKET, SO_LINGER, &reset, sizeof reset);
    }
    std::puts("cut");
  };
  const std::jthread back(run, server, client);
  run(client, server);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return EXIT_FAILURE;
  folder = argv[2];
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  std::printf("%d\n", gpuwire::test::StartProxy(std::strtol(argv[1], nullptr, 10), Serve));
  pause();
}
