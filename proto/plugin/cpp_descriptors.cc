#include <string>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "proto/plugin/cpp.h"

namespace gpuwire::plugin {

Files GenerateCppDescriptors(const std::vector<const google::protobuf::FileDescriptor*>& protos) {
  std::string text = absl::StrCat(kCppBanner, R"(#include "proto/wire/descriptors.h"
namespace gpuwire::wire {
constexpr ProtoFile kFiles[] = {
)");
  for (const google::protobuf::FileDescriptor* file : protos) {
    google::protobuf::FileDescriptorProto descriptor;
    file->CopyTo(&descriptor);
    file->CopyJsonNameTo(&descriptor);
    const std::string bytes = descriptor.SerializeAsString();
    std::string literal;
    for (const char c : absl::CEscape(bytes)) literal += c == '?' ? "\\?" : std::string(1, c);
    absl::StrAppend(&text, "  {\"", file->name(), "\", {\"", literal, "\", ", bytes.size(),
                    "}},\n");
  }
  absl::StrAppend(&text, R"(};
std::span<const ProtoFile> ProtoFiles() { return kFiles; }
}  // namespace gpuwire::wire
)");
  return {{"descriptors.cc", text}};
}

}  // namespace gpuwire::plugin
