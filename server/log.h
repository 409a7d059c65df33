// The server's log: one line for each event, on standard error. Thread-safe once started.

#ifndef GPUWIRE_SERVER_LOG_H_
#define GPUWIRE_SERVER_LOG_H_

#include <string>
#include <string_view>

namespace gpuwire {

// `prefix` starts every message of this process.
void StartLog(const std::string& prefix);

// These keep spdlog's headers, which are slow to compile, in one file.
void LogInfo(std::string_view message);
void LogWarning(std::string_view message);
void LogError(std::string_view message);

}  // namespace gpuwire

#endif  // GPUWIRE_SERVER_LOG_H_
