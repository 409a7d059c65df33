// The code on both sides of a C function. It takes the parameters' types from NVIDIA's declaration,
// so the protos do not repeat them.

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/cpp.h"

namespace gpuwire::plugin {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

// The letter by which wire::CFunction::Accepts checks a parameter.
char ParameterLetter(const Operation& operation, const Function& function, const Field& field) {
  const bool narrow =
      wire::SizeOf(field.type) == 4 || (field.type == Type::kSint64 && !function.wide);
  switch (CppRole(operation, field)) {
    case Role::kNumber:
      if (field.address) return 'p';
      if (field.type == Type::kFloat) return 'f';
      if (field.type == Type::kDouble) return 'd';
      return narrow ? 'i' : 'l';
    case Role::kUses:
    case Role::kChanges:
    case Role::kDestroys:
      return 'h';
    case Role::kCreates:
    case Role::kHandleOutput:
    case Role::kAllocates:
    case Role::kUsesMany:
      return '8';
    case Role::kHostIn:
    case Role::kHostOut:
    case Role::kOutput:
      if (!field.c_struct.empty() || field.type == Type::kBytes) return 'p';
      return wire::SizeOf(field.type) == 4 ? '4' : '8';
    default:
      return 'p';
  }
}

// The function's type.
std::string Declaration(const Function& function) {
  return function.overloaded && !function.wide
             ? Substitute("gpuwire::wire::Narrowed<decltype($0_64)>", function.name)
             : Substitute("decltype($0)", function.name);
}

std::string SignatureCheck(const Operation& operation, const Function& function) {
  std::string letters;
  for (const size_t first : function.Parameters()) {
    const Argument& argument = function.arguments[first];
    if (argument.helper_only) continue;
    letters += argument.c_struct.empty()
                   ? ParameterLetter(operation, function, operation.fields[argument.field])
                   : 's';
  }
  // The driver has older functions under the names that cuda.h redefines.
  const std::string version_check =
      wire::IsDriverFunction(function.name)
          ? Substitute("#ifdef $0\n#error $0 needs the version that cuda.h gives it\n#endif\n",
                       function.name)
          : "";
  return version_check + Substitute(
                             "static_assert(wire::CFunction<$3>::Accepts(\"$1\"),\n"
                             "              \"the arguments of $2 do not fit $0\");\n",
                             function.name, letters, operation.name, Declaration(function));
}

std::string ClientFunction(const Operation& operation, const Function& function, size_t index) {
  std::vector<std::string> parameters;
  std::string arguments;
  for (size_t i = 0; i < function.Parameters().size(); ++i) {
    parameters.push_back(Substitute("C$0::Parameter<$1> a$1", index, i));
    StrAppend(&arguments, ", a", i);
  }
  const bool returns = std::ranges::count(operation.fields, Role::kReturned, &Field::role) != 0;
  const std::string body =
      function.HasParts()
          ? StrCat("  using C = C", index, ";\n", ClientBodyWithParts(operation, function, index))
          : StrCat("  const auto result = gpuwire::client::Invoke(", index, arguments, ");\n");
  return Substitute(
      "using C$0 = gpuwire::wire::CFunction<$1>;\n"
      "extern \"C\" C$0::Result $2($3) {\n$4  return static_cast<C$0::Result>(result.$5);\n}\n",
      index, Declaration(function), function.name, absl::StrJoin(parameters, ", "), body,
      returns ? "number" : "status");
}

// Gives the function's CallSpec::call, and adds what it needs to `declarations`.
std::string Caller(const Operation& operation, const Function& function,
                   std::string& declarations) {
  if (function.name.empty()) return "nullptr";
  StrAppend(&declarations, SignatureCheck(operation, function));
  if (!function.HasParts()) return Substitute("wire::CFunction<$0>::Call", Declaration(function));
  StrAppend(
      &declarations,
      Substitute("static bool Call_$0(void* function, const uint64_t* slots, uint64_t* result) {\n"
                 "  using C = wire::CFunction<$1>;\n$2}\n",
                 function.name, Declaration(function), WorkerBodyWithParts(operation, function)));
  return "Call_" + function.name;
}

}  // namespace

Files GenerateCppCalls(const Api& api) {
  Files files;
  std::string declarations;
  std::string calls;
  std::string helpers;
  size_t index = 0;
  for (const Operation& operation : api.operations) {
    std::string& client = files[StrCat("client_", api.libraries.at(operation.library).name, ".cc")];
    if (client.empty()) {
      client = StrCat(kCppBanner, "#include \"client-cpp/invoke.h\"\n",
                      "#include \"client-cpp/refuse_null.h\"\n", "#include \"common/cuda_api.h\"\n",
                      "#include \"client-cpp/include/gpuwire/cudnn_legacy.h\"\n",
                      "#include \"proto/wire/struct_parts.h\"\n");
    }
    const std::string handler = operation.irregular ? "Handle" + operation.name : "nullptr";
    if (operation.irregular) StrAppend(&declarations, "Outcome ", handler, "(Invocation&);\n");
    for (const Function& function : operation.functions) {
      const std::string caller = Caller(operation, function, declarations);
      StrAppend(&calls, "  {", operation.bulk ? "nullptr" : caller, ", ", handler, "},\n");
      if (function.helper.empty()) {
        StrAppend(&client, ClientFunction(operation, function, index));
      } else {
        StrAppend(&helpers, "inline constexpr size_t k", function.helper, " = ", index, ";\n");
      }
      ++index;
    }
  }
  files["worker_calls.cc"] = StrCat(kCppBanner, R"(#include "common/cuda_api.h"
#include "client-cpp/include/gpuwire/cudnn_legacy.h"
#include "proto/wire/struct_parts.h"
#include "server/backend/extensions.h"
#include "server/worker/calls.h"
namespace gpuwire::worker {
)",
                                    declarations, "const CallSpec kCalls[] = {\n", calls,
                                    "};\n}  // namespace gpuwire::worker\n");
  files["client_helpers.h"] =
      StrCat(kCppBanner, "#pragma once\n#include <cstddef>\nnamespace gpuwire::client::helper {\n",
             helpers, "}  // namespace gpuwire::client::helper\n");
  return files;
}

}  // namespace gpuwire::plugin
