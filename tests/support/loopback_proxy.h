// The sockets of a program that forwards connections to a port on loopback.

#ifndef GPUWIRE_TESTS_SUPPORT_LOOPBACK_PROXY_H_
#define GPUWIRE_TESTS_SUPPORT_LOOPBACK_PROXY_H_

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

namespace gpuwire::test {

// Listens on a free port, which it returns. Each connection gets a thread that runs `forward` with
// its two sockets, and then closes them. It ends the program if it cannot listen.
inline int StartProxy(int target_port, void (*forward)(int client, int server)) {
  const auto loopback = [](int port) {
    return sockaddr_in{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
  };
  const auto require = [](bool condition, const char* what) {
    if (condition) return;
    std::perror(what);
    std::_Exit(EXIT_FAILURE);
  };
  const auto serve = [=](int client) {
    const int server = socket(AF_INET, SOCK_STREAM, 0);
    const sockaddr_in target = loopback(target_port);
    const int on = 1;
    for (const int side : {client, server})
      setsockopt(side, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if (connect(server, reinterpret_cast<const sockaddr*>(&target), sizeof target) == 0) {
      forward(client, server);
    } else {
      std::perror("proxy: connect");
    }
    close(server);
    close(client);
  };
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address = loopback(0);
  socklen_t size = sizeof address;
  auto* const name = reinterpret_cast<sockaddr*>(&address);
  require(bind(listener, name, size) == 0 && listen(listener, SOMAXCONN) == 0 &&
              getsockname(listener, name, &size) == 0,
          "proxy: listen");
  std::thread([=] {
    while (true) {
      const int client = accept(listener, nullptr, nullptr);
      require(client >= 0, "proxy: accept");
      std::thread(serve, client).detach();
    }
  }).detach();
  return ntohs(address.sin_port);
}

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_LOOPBACK_PROXY_H_
