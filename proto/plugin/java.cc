#include "proto/plugin/java.h"

namespace gpuwire::plugin {

absl::StatusOr<Files> GenerateJava(const Api& /*api*/, const std::string& /*templates*/) {
  return absl::UnimplementedError("no Java generator");
}

}  // namespace gpuwire::plugin
