// delay_proxy PORT: forwards connections to that port on loopback, and holds all bytes for half a
// round trip each way. It prints its process id and its own port. Each line "delay SECONDS" of its
// input sets the round trip and is answered with "ok". It ends with its input.

#include <netinet/in.h>
#include <netinet/tcp.h>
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

namespace {

using Clock = std::chrono::steady_clock;

std::atomic<Clock::duration> one_way;

void Require(bool condition, const char* what) {
  if (condition) return;
  std::perror(what);
  std::_Exit(EXIT_FAILURE);
}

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
  const int on = 1;
  setsockopt(to, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const auto line = std::make_unique_for_overwrite<Line>();
  const std::jthread writer([&] { line->Write(to); });
  line->Read(from);
}

sockaddr_in Loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}}; }

void Serve(int client, int port) {
  const int server = socket(AF_INET, SOCK_STREAM, 0);
  const sockaddr_in address = Loopback(port);
  if (connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) {
    const std::jthread back(Forward, server, client);
    Forward(client, server);
  } else {
    std::perror("delay_proxy: connect");
  }
  close(server);
  close(client);
}

}  // namespace

int main(int argc, char** argv) {
  const int port = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 0;
  if (port <= 0 || port > 65535) {
    std::fputs("Usage: delay_proxy PORT\n", stderr);
    return EXIT_FAILURE;
  }
  prctl(PR_SET_TIMERSLACK, 1);  // By default a sleep may last 50 µs longer.
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  auto* const name = reinterpret_cast<sockaddr*>(&address);
  Require(bind(listener, name, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
              getsockname(listener, name, &size) == 0,
          "delay_proxy: listen");
  std::thread([=] {
    while (true) {
      const int client = accept(listener, nullptr, nullptr);
      Require(client >= 0, "delay_proxy: accept");
      std::thread(Serve, client, port).detach();
    }
  }).detach();

  std::printf("%d\n%d ok\n", getpid(), ntohs(address.sin_port));
  std::string word;
  double seconds = 0;
  while (std::fflush(stdout) == 0 && std::cin >> word >> seconds && word == "delay") {
    one_way = duration_cast<Clock::duration>(std::chrono::duration<double>(seconds / 2));
    std::puts("ok");
  }
}
