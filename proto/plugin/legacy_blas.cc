#include "proto/plugin/legacy_blas.h"

#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/cpp.h"

namespace gpuwire::plugin {
namespace {

using Kind = LegacyArgument::Kind;

// These came after the legacy API.
const std::set<std::string_view> kNewer = {"cublasCsymv", "cublasZsymv", "cublasCsyr",
                                           "cublasZsyr",  "cublasCsyr2", "cublasZsyr2"};

// Their scalars are arrays or outputs, which C and JCuda each pass in their own way.
const std::set<std::string_view> kIrregular = {"Rotg", "Rotm", "Rotmg"};

const std::map<std::string_view, std::string> kReaders = {
    {"trans", "operation"}, {"transa", "operation"}, {"transb", "operation"},
    {"uplo", "fillMode"},   {"side", "sideMode"},    {"diag", "diagType"}};

LegacyArgument ReadArgument(const Operation& operation, const Argument& argument) {
  const Field* field = &operation.fields[argument.field];
  const std::string& name = argument.name;
  if (kReaders.contains(name)) return {Kind::kLetter, name, field, kReaders.at(name)};
  if (field->role == Role::kScalar) {
    return {name == "result" ? Kind::kResult : Kind::kScalar, name, field};
  }
  if (operation.name == "Trmm" && (name == "C" || name == "ldc")) {  // It works in place.
    return {Kind::kRepeated, name == "C" ? "B" : "ldb", field};
  }
  return {Kind::kSame, name, field};
}

// As in cpp_calls.cc, the types come from NVIDIA's declaration.
std::string CFunction(const LegacyRoutine& routine) {
  const std::string signature = routine.name + "Signature";
  std::vector<std::string> parameters;
  std::string call = absl::StrCat("  RunLegacy(", routine.function->name);
  bool returns = false;
  for (const auto& [kind, name, field, reader] : routine.arguments) {
    returns |= kind == Kind::kResult;
    if (kind != Kind::kRepeated && kind != Kind::kResult) {
      parameters.push_back(
          absl::Substitute("$0::Parameter<$1> $2", signature, parameters.size(), name));
    }
    if (kind == Kind::kLetter) {
      absl::StrAppend(&call, ", Legacy", absl::AsciiStrToUpper(reader.substr(0, 1)),
                      reader.substr(1), "(", name, ")");
    } else {
      absl::StrAppend(&call, field->role == Role::kScalar ? ", &" : ", ", name);
    }
  }
  absl::StrAppend(&call, ");\n");
  return absl::Substitute(
      "using $0 = wire::CFunction<decltype(::$1)>;\nextern \"C\" $0::Result $1($2) {\n$3}\n",
      signature, routine.name, absl::StrJoin(parameters, ", "),
      returns ? absl::StrCat("  ", signature, "::Result result{};\n", call, "  return result;\n")
              : call);
}

}  // namespace

std::vector<LegacyRoutine> LegacyRoutines(const Api& api) {
  std::vector<LegacyRoutine> routines;
  for (const Operation& operation : api.operations) {
    if (api.libraries.at(operation.library).name != "blas") continue;
    if (operation.FindField("precision") < 0) continue;
    for (const Function& function : operation.functions) {
      std::string_view name = function.name;
      if (!absl::ConsumeSuffix(&name, "_v2") || kNewer.contains(name)) continue;
      LegacyRoutine routine = {
          std::string(name), &operation, &function, {}, kIrregular.contains(operation.name)};
      for (size_t i = 1; i < function.arguments.size(); ++i) {
        routine.arguments.push_back(ReadArgument(operation, function.arguments[i]));
      }
      routines.push_back(std::move(routine));
    }
  }
  return routines;
}

Files GenerateLegacyCpp(const Api& api) {
  std::string text = absl::StrCat(kCppBanner, R"(#include "client-cpp/legacy_blas.h"
#include "proto/wire/c_function.h"
namespace gpuwire::client {
)");
  for (const LegacyRoutine& routine : LegacyRoutines(api)) {
    if (!routine.irregular) text += CFunction(routine);
  }
  return {{"client_blas_legacy.cc", text + "}  // namespace gpuwire::client\n"}};
}

}  // namespace gpuwire::plugin
