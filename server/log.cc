#include "server/log.h"

#include <utility>

#include "server/text.h"
#include "spdlog/sinks/stdout_sinks.h"
#include "spdlog/spdlog.h"

namespace gpuwire {
namespace {

bool json = false;
LogSubject own;

void Write(spdlog::level::level_enum level, std::string_view message, const LogSubject& given) {
  const LogSubject& subject = given.session == 0 ? own : given;
  if (!json) {
    const std::string session = "session " + std::to_string(subject.session) + ": ";
    spdlog::log(level, (subject.session == 0 ? "" : session) + Printable(message));
    return;
  }
  Json members;
  if (subject.session != 0) members.Count("session", subject.session);
  if (!subject.tenant.empty()) members.Text("tenant", subject.tenant);
  spdlog::log(level, members.Text("message", message).ToString().substr(1));
}

}  // namespace

void StartLog(bool as_json, uint64_t session) {
  json = as_json;
  own.session = session;
  spdlog::set_default_logger(spdlog::stderr_logger_mt("gpuwire"));
  if (json) {
    spdlog::set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                        spdlog::pattern_time_type::utc);
  } else {
    spdlog::set_pattern("%Y-%m-%d %H:%M:%S.%e %l: %v");
  }
}

void SetLogTenant(std::string tenant) { own.tenant = std::move(tenant); }

void LogInfo(std::string_view message, const LogSubject& subject) {
  Write(spdlog::level::info, message, subject);
}

void LogWarning(std::string_view message, const LogSubject& subject) {
  Write(spdlog::level::warn, message, subject);
}

void LogError(std::string_view message, const LogSubject& subject) {
  Write(spdlog::level::err, message, subject);
}

}  // namespace gpuwire
