// A client's setting: from code, else from the environment, else its default.

#ifndef GPUWIRE_PROTO_WIRE_SETTING_H_
#define GPUWIRE_PROTO_WIRE_SETTING_H_

#include <cstdlib>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace gpuwire::wire {

struct Setting {
  Setting(const std::string& in_code, const char* variable, const char* fallback = "")
      : variable(variable) {
    const char* in_environment = std::getenv(variable);
    value = in_code.empty() && in_environment != nullptr ? in_environment : in_code;
    absl::StripAsciiWhitespace(&value);
    if (value.empty()) value = fallback;
  }

  absl::Status Refuse(std::string_view problem) const {
    return absl::InvalidArgumentError(
        absl::StrCat(variable, " is \"", absl::CHexEscape(value), "\", but ", problem));
  }

  const char* variable;
  std::string value;
};

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_SETTING_H_
