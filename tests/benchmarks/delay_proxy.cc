// delay_proxy PORT: forwards connections to that port on loopback, and holds all bytes for half a
// round trip each way. It prints its process id and its own port. Each line "delay SECONDS" of its
// input sets the round trip and is answered with "ok". It ends with its input.

#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <semaphore>
#include <string>
#include <thread>

#include "tests/support/loopback_proxy.h"

namespace {

using Clock = std::chrono::steady_clock;

std::atomic<Clock::duration> one_way;

// One direction of a connection. Reading goes on while earlier bytes wait, so the delay does not
// bound the rate: 64 MiB can be on their way.
class Line {
 public:
  void Read(int from) {
    for (size_t i = 0;; ++i) {
      free_.acquire();
      Piece& piece = pieces_[i % kPieces];
      const ssize_t size = piece.size = recv(from, piece.bytes, sizeof piece.bytes, 0);
      piece.due = Clock::now() + one_way.load();
      filled_.release();
      if (size <= 0) return;
    }
  }

  void Write(int to) {
    for (size_t i = 0;; ++i) {
      filled_.acquire();
      const Piece& piece = pieces_[i % kPieces];
      std::this_thread::sleep_until(piece.due);
      if (piece.size <= 0) break;
      // A blocking send takes all or fails. After a failure the opposite line ends the connection.
      send(to, piece.bytes, piece.size, MSG_NOSIGNAL);
      free_.release();
    }
    shutdown(to, SHUT_WR);
  }

 private:
  static constexpr size_t kPieces = 256;

  struct Piece {
    Clock::time_point due;
    ssize_t size;
    char bytes[256 << 10];
  };

  std::counting_semaphore<kPieces> free_{kPieces};
  std::counting_semaphore<kPieces> filled_{0};
  Piece pieces_[kPieces];
};

void Forward(int from, int to) {
  const auto line = std::make_unique_for_overwrite<Line>();
  const std::jthread writer([&] { line->Write(to); });
  line->Read(from);
}

void Serve(int client, int server) {
  const std::jthread back(Forward, server, client);
  Forward(client, server);
}

}  // namespace

int main(int argc, char** argv) {
  const int port = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 0;
  if (port <= 0 || port > 65535) {
    std::fputs("Usage: delay_proxy PORT\n", stderr);
    return EXIT_FAILURE;
  }
  prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep may last 50 µs longer.
  std::printf("%d\n%d ok\n", getpid(), gpuwire::test::StartProxy(port, Serve));
  std::string word;
  double seconds = 0;
  while (std::fflush(stdout) == 0 && std::cin >> word >> seconds && word == "delay") {
    one_way = duration_cast<Clock::duration>(std::chrono::duration<double>(seconds / 2));
    std::puts("ok");
  }
}
