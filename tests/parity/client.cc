// Calls whatever function of the C++ client it is told to. Arguments and results lie in a file that
// Java maps too. It prints the addresses of its mapping and of a callback, then answers each line
// of input with a line:
//
//   session SERVER       starts a new session
//   signature FUNCTION   see DescribeFunction
//   layout STRUCT        see DescribeStruct
//   call FUNCTION        see CallFunction

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <iostream>
#include <optional>
#include <string>

#include "gpuwire/gpuwire.h"
#include "tests/parity/declarations.h"

int main(int argc, char** argv) {
  namespace parity = gpuwire::parity;
  const int file = argc == 2 ? open(argv[1], O_RDWR) : -1;
  void* const shared =
      mmap(nullptr, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (shared == MAP_FAILED) {
    std::cerr << "Usage: parity_client SHARED_FILE\n";
    return 2;
  }
  std::optional<gpuwire::SessionScope> scope;
  std::cout << reinterpret_cast<uintptr_t>(shared) << "\n";
  std::cout << reinterpret_cast<uintptr_t>(+[] {}) << "\n";
  // Reading flushes the output.
  for (std::string command, subject; std::cin >> command >> subject; std::cout << "\n") {
    if (command == "session") {
      scope.emplace(gpuwire::Session({.server = subject, .transport = "grpc", .calls = "wait"}));
    }
    if (command == "signature") std::cout << parity::DescribeFunction(subject);
    if (command == "layout") std::cout << parity::DescribeStruct(subject);
    if (command == "call") std::cout << parity::CallFunction(subject, static_cast<char*>(shared));
  }
}
