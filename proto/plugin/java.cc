#include "proto/plugin/java.h"

#include <fstream>
#include <optional>
#include <sstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/java_parts.h"

namespace gpuwire::plugin {
namespace {

constexpr std::string_view kMarker = "  // The generated methods go here.\n";

std::string PathOf(std::string_view java_class) {
  return absl::StrCat(absl::StrReplaceAll(java_class, {{".", "/"}}), ".java");
}

std::optional<std::string> ReadTemplate(const std::string& templates, std::string_view java_class) {
  const std::ifstream file(absl::StrCat(templates, "/", PathOf(java_class)));
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::string HandleClass(const HandleKind& kind) {
  const std::string package = JavaPackage(kind.java_class);
  return absl::Substitute(R"(package $0;

/** Names a $2 object on the server. It is null until a call creates one. */
public class $1 extends jcuda.NativePointerObject {
  public $1() {}

  @Override
  public String toString() {
    return super.toString();
  }
}
)",
                          package, kind.java_class.substr(package.size() + 1), kind.name);
}

}  // namespace

absl::StatusOr<Files> GenerateJava(const Api& api, const std::string& templates) {
  Files files;
  for (const auto& [number, library] : api.libraries) {
    std::string text = ReadTemplate(templates, library.java_class).value_or("");
    const size_t marker = text.find(kMarker);
    if (marker == std::string::npos) {
      return absl::NotFoundError(absl::StrCat(templates, "/", PathOf(library.java_class),
                                              " must exist and have the line\n", kMarker));
    }
    text.replace(marker, kMarker.size(), JavaMethods(api, number));
    files[PathOf(library.java_class)] = absl::StrCat(kJavaBanner, text);
    files[PathOf(JavaTableClass(library))] = JavaTable(api, number);
  }
  for (const auto& [number, kind] : api.handle_kinds) {
    files[PathOf(kind.java_class)] = absl::StrCat(
        kJavaBanner, ReadTemplate(templates, kind.java_class).value_or(HandleClass(kind)));
  }
  return files;
}

}  // namespace gpuwire::plugin
