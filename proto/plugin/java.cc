#include "proto/plugin/java.h"

#include <filesystem>
#include <fstream>
#include <optional>
#include <set>
#include <sstream>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/java_members.h"
#include "proto/plugin/java_parts.h"

namespace gpuwire::plugin {
namespace {

constexpr std::string_view kMarker = "  // The generated methods go here.\n";

std::optional<std::string> ReadFile(const std::string& path) {
  const std::ifstream file(path);
  if (!file) return std::nullopt;
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

std::optional<std::string> ReadTemplate(const std::string& templates, std::string_view java_class) {
  return ReadFile(absl::StrCat(templates, "/", JavaPath(java_class)));
}

// Adds to a template the imports and the members of the class in each file of `folder`.
absl::Status SpliceParts(const std::string& folder, std::string& text) {
  std::set<std::string> paths;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(folder, absent)) {
    if (entry.path().extension() == ".java") paths.insert(entry.path());
  }
  for (const std::string& path : paths) {
    const std::string part = ReadFile(path).value_or("");
    const size_t open = part.find("{\n", part.find("\nclass "));
    const size_t close = part.rfind("\n}");
    if (open == std::string::npos || close == std::string::npos || close < open) {
      return absl::InvalidArgumentError(path + " must hold one `class NAME {` with its members");
    }
    text.insert(text.find(kMarker), part.substr(open + 2, close - open - 1) + "\n");
    for (const std::string_view line : absl::StrSplit(part.substr(0, open), '\n')) {
      if (!line.starts_with("import ") || text.find(line) != std::string::npos) continue;
      text.insert(text.find("\nimport "), absl::StrCat("\n", line));
    }
  }
  return absl::OkStatus();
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
    const std::string path = absl::StrCat(templates, "/", JavaPath(library.java_class));
    if (text.find(kMarker) == std::string::npos) {
      return absl::NotFoundError(absl::StrCat(path, " must exist and have the line\n", kMarker));
    }
    const std::string folder(absl::StripSuffix(path, ".java"));
    if (absl::Status status = SpliceParts(folder, text); !status.ok()) return status;
    text.replace(text.find(kMarker), kMarker.size(), JavaMethods(api, number));
    files[JavaPath(library.java_class)] = absl::StrCat(kJavaBanner, text);
    files[JavaPath(JavaTableClass(library))] = JavaTable(api, number);
  }
  for (const auto& [number, kind] : api.handle_kinds) {
    // These packages have theirs as plain source.
    if (kind.java_class.starts_with("jcuda.driver.") || kind.java_class.starts_with("jcuda.nvrtc."))
      continue;
    files[JavaPath(kind.java_class)] = absl::StrCat(
        kJavaBanner, ReadTemplate(templates, kind.java_class).value_or(HandleClass(kind)));
  }
  return files;
}

}  // namespace gpuwire::plugin
