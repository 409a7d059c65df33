// Adds to the classes that GenerateJava has made.

#ifndef GPUWIRE_PROTO_PLUGIN_JAVA_MEMBERS_H_
#define GPUWIRE_PROTO_PLUGIN_JAVA_MEMBERS_H_

#include <string>
#include <string_view>

#include "absl/strings/str_replace.h"
#include "proto/plugin/model.h"

namespace gpuwire::plugin {

inline std::string JavaPath(std::string_view java_class) {
  return absl::StrReplaceAll(java_class, {{".", "/"}}) + ".java";
}

inline void AddJavaMembers(Files& files, std::string_view java_class, std::string_view members) {
  std::string& text = files.at(JavaPath(java_class));
  text.insert(text.rfind('}'), members);
}

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_JAVA_MEMBERS_H_
