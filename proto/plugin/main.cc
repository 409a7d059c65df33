// protoc-gen-gpuwire. Give protoc all of the API's files at once, and one of
//   --gpuwire_out=cpp:DIR            the operation tables, the worker's calls, the C++ client
//   --gpuwire_out=java=TEMPLATES:DIR the Java client, with its class templates in TEMPLATES

#include <memory>
#include <string>
#include <vector>

#include "absl/strings/strip.h"
#include "google/protobuf/compiler/code_generator.h"
#include "google/protobuf/compiler/plugin.h"
#include "google/protobuf/io/coded_stream.h"
#include "google/protobuf/io/zero_copy_stream.h"
#include "proto/plugin/coverage.h"
#include "proto/plugin/cpp.h"
#include "proto/plugin/java.h"
#include "proto/plugin/legacy_blas.h"
#include "proto/plugin/read_api.h"
#include "proto/plugin/unsupported.h"

namespace gpuwire::plugin {
namespace {

namespace pb = google::protobuf;

absl::StatusOr<Files> GenerateAllJava(const Api& api, const std::string& templates) {
  absl::StatusOr<Files> files = GenerateJava(api, templates);
  if (!files.ok()) return files;
  absl::StatusOr<Files> legacy = GenerateLegacyJava(api, templates);
  if (!legacy.ok()) return legacy;
  files->merge(*legacy);
  AddUnsupportedJava(*files);
  return files;
}

absl::StatusOr<Files> GenerateFiles(const std::vector<const pb::FileDescriptor*>& protos,
                                    std::string_view parameter) {
  const absl::StatusOr<Api> api = ReadApi(protos);
  if (!api.ok()) return api.status();
  if (absl::ConsumePrefix(&parameter, "java="))
    return GenerateAllJava(*api, std::string(parameter));
  if (parameter != "cpp") return absl::InvalidArgumentError("ask for `cpp` or `java=TEMPLATES`");
  Files files = GenerateCppTables(*api);
  files.merge(GenerateCppCalls(*api));
  files.merge(GenerateLegacyCpp(*api));
  files.merge(GenerateUnsupportedCpp());
  files.merge(GenerateCoverageFacts(*api));
  files.merge(GenerateCppDescriptors(protos));
  return files;
}

class Generator : public pb::compiler::CodeGenerator {
 public:
  uint64_t GetSupportedFeatures() const override { return FEATURE_PROTO3_OPTIONAL; }

  bool Generate(const pb::FileDescriptor* file, const std::string& parameter,
                pb::compiler::GeneratorContext* context, std::string* error) const override {
    return GenerateAll({file}, parameter, context, error);
  }

  bool GenerateAll(const std::vector<const pb::FileDescriptor*>& protos,
                   const std::string& parameter, pb::compiler::GeneratorContext* context,
                   std::string* error) const override {
    const absl::StatusOr<Files> files = GenerateFiles(protos, parameter);
    if (!files.ok()) {
      *error = files.status().message();
      return false;
    }
    for (const auto& [path, text] : *files) {
      const std::unique_ptr<pb::io::ZeroCopyOutputStream> output(context->Open(path));
      pb::io::CodedOutputStream(output.get()).WriteString(text);
    }
    return true;
  }
};

}  // namespace
}  // namespace gpuwire::plugin

int main(int argc, char** argv) {
  const gpuwire::plugin::Generator generator;
  return google::protobuf::compiler::PluginMain(argc, argv, &generator);
}
