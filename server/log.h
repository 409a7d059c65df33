// The server's log: one line for each event, on standard error. Thread-safe once started.

#ifndef GPUWIRE_SERVER_LOG_H_
#define GPUWIRE_SERVER_LOG_H_

#include <cstdint>
#include <string>
#include <string_view>

namespace gpuwire {

// Whom an event is about.
struct LogSubject {
  uint64_t session = 0;  // Zero for the server itself.
  std::string tenant = {};
};

// `session` is the subject of this process's events.
void StartLog(bool as_json, uint64_t session = 0);
// Before other threads log.
void SetLogTenant(std::string tenant);

// Any bytes will do as a message. These keep spdlog's headers, which are slow to compile, in one
// file.
void LogInfo(std::string_view message, const LogSubject& subject = {});
void LogWarning(std::string_view message, const LogSubject& subject = {});
void LogError(std::string_view message, const LogSubject& subject = {});

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_LOG_H_
