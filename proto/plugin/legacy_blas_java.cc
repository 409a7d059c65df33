// JCublas is generated as JCublas2 is, from an Api in which the routines are helpers. Each public
// routine then converts its arguments and calls its helper.

#include <map>
#include <optional>
#include <string_view>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/java.h"
#include "proto/plugin/java_members.h"
#include "proto/plugin/java_parts.h"
#include "proto/plugin/legacy_blas.h"

namespace gpuwire::plugin {
namespace {

using Kind = LegacyArgument::Kind;

constexpr std::string_view kClass = "jcuda.jcublas.JCublas";

// What the template calls, with the helper's name. Those without one stay public as they are.
const std::map<std::string, std::string> kBorrowed = {{"cublasSetVector", ""},
                                                      {"cublasSetVectorAsync", ""},
                                                      {"cublasGetVector", ""},
                                                      {"cublasGetVectorAsync", ""},
                                                      {"cublasSetMatrix", ""},
                                                      {"cublasSetMatrixAsync", ""},
                                                      {"cublasGetMatrix", ""},
                                                      {"cublasGetMatrixAsync", ""},
                                                      {"cublasCreate_v2", "Create"},
                                                      {"cublasDestroy_v2", "Destroy"},
                                                      {"cublasSetStream_v2", "SetStream"},
                                                      {"cudaMalloc", "Malloc"},
                                                      {"cudaFree", "Free"}};

// As in "sgemm".
std::string HelperName(const LegacyRoutine& routine) {
  return absl::AsciiStrToLower(routine.name.substr(std::string_view("cublas").size()));
}

Api WithHelpers(Api api) {
  std::map<std::string, std::string> helpers = kBorrowed;
  for (const LegacyRoutine& routine : LegacyRoutines(api)) {
    helpers[routine.function->name] = HelperName(routine);
  }
  for (Operation& operation : api.operations) {
    std::erase_if(operation.functions,
                  [&](const Function& function) { return !helpers.contains(function.name); });
    for (Function& function : operation.functions) function.helper = helpers.at(function.name);
  }
  return api;
}

// The value of a rule that only chooses between constants, by fields that the function fixes.
std::optional<uint64_t> FixedValue(const Rule& rule, const LegacyRoutine& routine) {
  if (rule.kind == Rule::Kind::kConstant) return std::stoull(rule.text);
  if (rule.kind == Rule::Kind::kName) {
    const auto fixed = routine.function->fixed.find(routine.operation->FindField(rule.text));
    if (fixed == routine.function->fixed.end()) return std::nullopt;
    return fixed->second;
  }
  std::vector<uint64_t> values;
  for (const Rule& operand : rule.operands) {
    const std::optional<uint64_t> value = FixedValue(operand, routine);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  if (rule.text == "?") return values[values[0] != 0 ? 1 : 2];
  if (rule.text == "==") return values[0] == values[1];
  if (rule.text == "||") return values[0] != 0 || values[1] != 0;
  return std::nullopt;
}

// Empty if the scalar's size rule does not tell.
std::string ScalarType(const LegacyRoutine& routine, const Field& scalar) {
  if (routine.name.starts_with("cublasI")) return "int";
  const uint64_t precision = routine.function->fixed.at(routine.operation->FindField("precision"));
  const bool doubles = precision % 2 == 0;
  const std::optional<uint64_t> bytes = FixedValue(scalar.size, routine);
  if (bytes == (doubles ? 8U : 4U)) return doubles ? "double" : "float";
  if (bytes == (doubles ? 16U : 8U)) return doubles ? "cuDoubleComplex" : "cuComplex";
  return "";
}

absl::StatusOr<std::string> Method(const LegacyRoutine& routine) {
  std::vector<std::string> parameters;
  std::string arguments;
  std::string returned;
  for (const auto& [kind, name, field, reader] : routine.arguments) {
    std::string type = field->role == Role::kNumber ? "int" : "Pointer";
    std::string argument = name;
    if (field->role == Role::kScalar) type = ScalarType(routine, *field);
    if (type.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat(routine.name, ": the size of ", name, " gives it no type in Java"));
    }
    if (kind == Kind::kLetter) {
      type = "char";
      argument = absl::Substitute("LegacyValues.$0($1)", reader, name);
    } else if (kind == Kind::kScalar) {
      argument = type.starts_with("cu") ? absl::Substitute(R"(LegacyValues.scalar($0, "$0", "$1"))",
                                                           name, routine.name)
                                        : absl::Substitute("LegacyValues.scalar($0)", name);
    }
    absl::StrAppend(&arguments, ", ", argument);
    if (kind == Kind::kResult) {
      returned = type;
    } else if (kind != Kind::kRepeated) {
      parameters.push_back(absl::StrCat(type, " ", name));
    }
  }
  std::string body =
      absl::Substitute("    run(\"$0\", (function, handle) -> $1(function, handle$2));\n",
                       routine.name, HelperName(routine), arguments);
  if (!returned.empty()) {
    body = absl::Substitute(
        "    Pointer result = LegacyValues.newResult();\n$0    return "
        "LegacyValues.to$1$2(result);\n",
        body, absl::AsciiStrToUpper(returned.substr(0, 1)), returned.substr(1));
  }
  return absl::Substitute(
      "\n  /** {@link JCublas2#$0} on the implicit handle. */\n  public static $1 $0($2) {\n$3  "
      "}\n",
      routine.name, returned.empty() ? "void" : returned, absl::StrJoin(parameters, ", "), body);
}

}  // namespace

absl::StatusOr<Files> GenerateLegacyJava(const Api& api, const std::string& templates) {
  Api helpers = WithHelpers(api);
  std::string members;
  for (auto& [number, library] : helpers.libraries) {
    if (library.name == "blas") {
      library.java_class = kClass;
    } else {
      members += JavaMethods(helpers, number);
    }
  }
  for (const LegacyRoutine& routine : LegacyRoutines(api)) {
    if (routine.irregular) continue;
    const absl::StatusOr<std::string> method = Method(routine);
    if (!method.ok()) return method.status();
    members += *method;
  }
  absl::StatusOr<Files> files = GenerateJava(helpers, templates);
  if (!files.ok()) return files;
  AddJavaMembers(*files, kClass, members);
  return Files{{JavaPath(kClass), files->at(JavaPath(kClass))}};
}

}  // namespace gpuwire::plugin
