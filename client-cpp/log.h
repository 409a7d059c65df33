// The client's log.

#ifndef GPUWIRE_CLIENT_CPP_LOG_H_
#define GPUWIRE_CLIENT_CPP_LOG_H_

#include <cstdio>
#include <string>

namespace gpuwire::client {

// One line on standard error. Thread-safe.
inline void Log(const std::string& message) {
  std::fprintf(stderr, "gpuwire: %s\n", message.c_str());
}

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_LOG_H_
