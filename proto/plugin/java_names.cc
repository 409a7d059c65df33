#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "proto/plugin/java_parts.h"

namespace gpuwire::plugin {

std::string JavaPackage(std::string_view java_class) {
  return std::string(java_class.substr(0, java_class.rfind('.')));
}

std::string JavaStructClass(const Library& library, std::string_view c_struct) {
  return absl::StrCat(JavaPackage(library.java_class), ".", absl::StripSuffix(c_struct, "_t"));
}

std::string JavaTableClass(const Library& library) {
  return absl::StrCat("io.gpuwire.generated.", absl::AsciiStrToUpper(library.name.substr(0, 1)),
                      library.name.substr(1), "Operations");
}

std::string JavaMethodName(std::string_view function) {
  const size_t version = function.size() < 3 ? 0 : function.size() - 3;
  const bool versioned =
      function.substr(version).starts_with(wire::IsDriverFunction(function) ? "_v" : "_v2");
  return std::string(versioned ? function.substr(0, version) : function);
}

std::string JavaPrimitive(Type type) {
  switch (type) {
    case Type::kInt64:
    case Type::kUint64:
      return "long";
    case Type::kBool:
      return "boolean";
    case Type::kFloat:
      return "float";
    case Type::kDouble:
      return "double";
    default:
      return "int";
  }
}

}  // namespace gpuwire::plugin
