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
      if (field.type == Type::kFloat) return 'f';
      if (field.type == Type::kDouble) return 'd';
      return narrow ? 'i' : 'l';
    case Role::kCreates:
    case Role::kHandleOutput:
    case Role::kAllocates:
      return '8';
    case Role::kHostIn:
    case Role::kHostOut:
    case Role::kOutput:
      if (!field.c_struct.empty()) return 'p';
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
  for (const Argument& argument : function.arguments) {
    letters += ParameterLetter(operation, function, operation.fields[argument.field]);
  }
  return Substitute(
      "static_assert(wire::CFunction<$3>::Accepts(\"$1\"),\n"
      "              \"the arguments of $2 do not fit $0\");\n",
      function.name, letters, operation.name, Declaration(function));
}

std::string ClientFunction(const Operation& operation, const Function& function, size_t index) {
  std::vector<std::string> parameters;
  std::string arguments;
  for (size_t i = 0; i < function.arguments.size(); ++i) {
    parameters.push_back(Substitute("C$0::Parameter<$1> a$1", index, i));
    StrAppend(&arguments, ", a", i);
  }
  const bool returns = std::ranges::count(operation.fields, Role::kReturned, &Field::role) != 0;
  return Substitute(
      "using C$0 = gpuwire::wire::CFunction<$5>;\n"
      "extern \"C\" C$0::Result $1($2) {\n"
      "  return static_cast<C$0::Result>(gpuwire::client::Invoke($0$3).$4);\n}\n",
      index, function.name, absl::StrJoin(parameters, ", "), arguments,
      returns ? "number" : "status", Declaration(function));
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
                      "#include \"common/cuda_api.h\"\n");
    }
    const std::string handler = operation.irregular ? "Handle" + operation.name : "nullptr";
    if (operation.irregular) StrAppend(&declarations, "Outcome ", handler, "(Invocation&);\n");
    for (const Function& function : operation.functions) {
      std::string caller = "nullptr";
      if (!function.name.empty()) {
        StrAppend(&declarations, SignatureCheck(operation, function));
        caller = Substitute("wire::CFunction<$0>::Call", Declaration(function));
      }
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
#include "proto/wire/c_function.h"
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
