#include "server/log.h"

#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace gpuwire {

void StartLog(const std::string& prefix) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("gpuwire"));
  spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: " + prefix + "%v");
}

void LogInfo(std::string_view message) { spdlog::info(message); }
void LogWarning(std::string_view message) { spdlog::warn(message); }
void LogError(std::string_view message) { spdlog::error(message); }

}  // namespace gpuwire
