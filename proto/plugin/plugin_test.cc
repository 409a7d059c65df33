// Feeds the plugin small .proto files, as someone who adds a function would.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "google/protobuf/compiler/parser.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/io/tokenizer.h"
#include "google/protobuf/io/zero_copy_stream_impl_lite.h"
#include "gpuwire/v1/options.pb.h"
#include "proto/plugin/cpp.h"
#include "proto/plugin/read_api.h"

namespace gpuwire::plugin {
namespace {

namespace pb = google::protobuf;
using testing::HasSubstr;

constexpr char kProto[] = R"(
  syntax = "proto3";
  package gpuwire.v1;
  import "gpuwire/v1/options.proto";
  option (definition) = "twice(a) = 2 * a";
  service TestService {
    option (library) = LIBRARY_BLAS;
    rpc Swap(SwapRequest) returns (SwapResponse) {
      option (operation) = {
        id: 1999
        mode: MODE_PIPELINED
        functions: {name: "cublas?swap_v2" precisions: "SD" wide: true}
        arguments: "handle, n, X"
      };
    }
  }
  message SwapRequest {
    int32 precision = 1;
    bool wide = 2;
    uint64 handle = 3 [(uses) = HANDLE_KIND_BLAS];
    sint64 n = 4;
    uint64 x = 5 [(spans) = "twice(n) + 1"];
  }
  message SwapResponse { int32 status = 1; }
)";

absl::StatusOr<Api> ReadEdited(std::string_view old_text = "", std::string_view new_text = "") {
  const std::string text = absl::StrReplaceAll(kProto, {{old_text, new_text}});
  pb::io::ArrayInputStream input(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokenizer(&input, nullptr);
  pb::FileDescriptorProto file;
  EXPECT_TRUE(pb::compiler::Parser().Parse(&tokenizer, &file));
  file.set_name("test.proto");
  const pb::FileDescriptor* options = v1::Operation::descriptor()->file();
  pb::DescriptorPool pool(pb::DescriptorPool::generated_pool());
  return ReadApi({options, pool.BuildFile(file)});
}

std::string Problem(std::string_view old_text, std::string_view new_text) {
  return std::string(ReadEdited(old_text, new_text).status().message());
}

TEST(Plugin, OneOperationServesAFamilyOfFunctions) {
  const absl::StatusOr<Api> api = ReadEdited();
  ASSERT_TRUE(api.ok()) << api.status();
  std::vector<std::string> names;
  for (const Function& function : api->operations.at(0).functions) names.push_back(function.name);
  EXPECT_THAT(names, testing::ElementsAre("cublasSswap_v2", "cublasSswap_v2_64", "cublasDswap_v2",
                                          "cublasDswap_v2_64"));
  const Files calls = GenerateCppCalls(*api);
  EXPECT_THAT(calls.at("client_blas.cc"), HasSubstr("Result cublasDswap_v2_64("));
  EXPECT_THAT(calls.at("worker_calls.cc"), HasSubstr("(cublasDswap_v2_64)>::Accepts(\"hlp\")"));
  EXPECT_THAT(GenerateCppTables(*api).at("tables.cc"),
              HasSubstr("add(multiply(2L, in.Number(3)), 1L)"));
}

TEST(Plugin, RefusesAHostArrayWithNoSizeRule) {
  EXPECT_EQ(Problem("sint64 n = 4;", "repeated int32 n = 4;"),
            "Swap: n is a host array with no size rule");
  EXPECT_EQ(Problem("sint64 n = 4;", "bytes n = 4;"), "Swap: n is a host array with no size rule");
}

TEST(Plugin, RefusesARuleThatMakesNoSense) {
  EXPECT_THAT(Problem("twice(n) + 1", "n +"), HasSubstr("expected a name or a number at column 4"));
  EXPECT_THAT(Problem("twice(n) + 1", "thrice(n)"), HasSubstr("no definition of thrice"));
  EXPECT_THAT(Problem("twice(n) + 1", "m"), HasSubstr("takes m for a number"));
  EXPECT_THAT(Problem("twice(n) + 1", "handle.size"),
              HasSubstr("no operation sets the trait size"));
  EXPECT_THAT(Problem("2 * a", "twice(a)"), HasSubstr("twice calls itself"));
}

TEST(Plugin, RefusesToPipelineAnOperationWithResults) {
  EXPECT_THAT(Problem("int32 status = 1;", "int32 status = 1; int32 count = 2;"),
              HasSubstr("cannot be pipelined"));
}

TEST(Plugin, GivesAChangedHandleItsTraitsByRule) {
  constexpr char kUses[] = "(uses) = HANDLE_KIND_BLAS";
  const absl::StatusOr<Api> api =
      ReadEdited(kUses, "(changes) = {kind: HANDLE_KIND_BLAS traits: 'size = n * 7'}");
  ASSERT_TRUE(api.ok()) << api.status();
  EXPECT_THAT(GenerateCppTables(*api).at("tables.cc"), HasSubstr("multiply(in.Number(3), 7L)"));
  EXPECT_EQ(Problem(kUses, "(changes) = {kind: HANDLE_KIND_BLAS traits: 'size'}"),
            "Swap: size is not `trait = rule`");
  EXPECT_EQ(Problem("sint64 n = 4;", "sint64 n = 4 [(trait) = true];"),
            "Swap: n is a trait, but the operation changes no handle");
}

TEST(Plugin, RefusesToOverwriteWhatIsNoScalar) {
  EXPECT_EQ(Problem("int32 status = 1;", "int32 status = 1; bytes x = 2 [(overwrites) = true];"),
            "Swap: x overwrites no scalar of the request");
}

TEST(Plugin, RefusesFunctionsThatTheWorkerCouldNotTellApart) {
  EXPECT_THAT(Problem("\"SD\"", "\"SS\""), HasSubstr("no fixed field tells cublasSswap_v2"));
}

TEST(Plugin, RefusesAnArgumentWithoutAField) {
  EXPECT_EQ(Problem("handle, n, X", "handle, n, y"), "Swap: no field is named y");
}

TEST(Plugin, RefusesAStructWithoutParts) {
  EXPECT_EQ(Problem("handle, n, X", "handle, cudaExtent extent"),
            "Swap: no field is a part of extent");
  EXPECT_EQ(Problem("sint64 n = 4;", "int32 n = 4 [(part) = {path: 'width'}];"),
            "Swap: width is not `parameter.member`");
}

TEST(Rule, OperatorsBindAsInC) {
  const absl::StatusOr<Rule> rule = RuleParser().Parse("a - b - c * d <= e || !f ? 1 : g ? 2 : 3");
  ASSERT_TRUE(rule.ok()) << rule.status();
  EXPECT_EQ(Render(*rule, {[](const std::string& name) { return name; }, nullptr, nullptr}),
            "(((subtract(subtract(a, b), multiply(c, d)) <= e ? 1L : 0L) != 0 || "
            "(f == 0 ? 1L : 0L) != 0 ? 1L : 0L) != 0 ? 1L : (g != 0 ? 2L : 3L))");
}

}  // namespace
}  // namespace gpuwire::plugin
