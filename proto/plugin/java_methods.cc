// JCuda's methods. Each hands its arguments to an Invocation, by the index of their field.

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/java_parts.h"

namespace gpuwire::plugin {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

bool IsPlainNumber(const Operation& operation, int index) {
  return operation.fields[index].role == Role::kNumber &&
         !(operation.bulk && operation.bulk->device == index);
}

std::string ParameterType(const Api& api, const Operation& operation, const Function& function,
                          int index) {
  const Field& field = operation.fields[index];
  if (field.kind != 0) return api.handle_kinds.at(field.kind).java_class;
  if (!field.c_struct.empty()) {
    return StrCat(JavaStructClass(api.libraries.at(operation.library), field.c_struct),
                  field.repeated ? "[]" : "");
  }
  if (function.wide && function.java_long_result && operation.Overwrites(field)) return "long[]";
  const bool widened = field.type == Type::kSint64 && function.wide && !function.java_narrow;
  std::string number = widened ? "long" : JavaPrimitive(field.type);
  if (IsPlainNumber(operation, index)) return number;
  return field.repeated || field.role == Role::kOutput ? number + "[]" : "jcuda.Pointer";
}

// The operation's comment as Javadoc.
std::string Comment(const Operation& operation) {
  return StrCat(
      "  /** ",
      absl::StrReplaceAll(operation.comment, {{"&", "&amp;"}, {"<", "&lt;"}, {"*/", "*&#47;"}}),
      " */\n");
}

std::string Method(const Api& api, const Operation& operation, const Function& function) {
  std::vector<std::string> parameters;
  if (!function.helper.empty()) parameters.emplace_back("String function");
  std::string steps;
  for (const auto& [field, value] : function.fixed) {
    if (value != 0) StrAppend(&steps, "\n        .number(", field, ", ", value, "L)");
  }
  for (const Argument& argument : function.arguments) {
    parameters.push_back(
        StrCat(ParameterType(api, operation, function, argument.field), " ", argument.name));
    StrAppend(&steps, "\n        ",
              IsPlainNumber(operation, argument.field)
                  ? Substitute(".number($0, $1)", argument.field, argument.name)
                  : Substitute(".object($0, $1, \"$1\")", argument.field, argument.name));
  }
  const auto method = [&](const std::string& heading, const std::string& name_for_errors,
                          const std::string& ending) {
    return Substitute(
        "$0  $1($2) {\n    return API.begin($3.$4.INSTANCE, $5)$6\n        .$7;\n  }\n",
        Comment(operation), heading, absl::StrJoin(parameters, ", "),
        JavaTableClass(api.libraries.at(operation.library)), operation.name, name_for_errors, steps,
        ending);
  };

  if (!function.helper.empty()) {
    return method(
        StrCat("static io.gpuwire.internal.Result ",
               absl::AsciiStrToLower(function.helper.substr(0, 1)), function.helper.substr(1)),
        "function", "run()");
  }
  std::string name = function.name;
  if (name.ends_with("_v2")) name.resize(name.size() - 3);
  name += function.java_suffix;
  std::string type = "int";
  std::string ending = "status()";
  const auto returned = std::ranges::find(operation.fields, Role::kReturned, &Field::role);
  if (returned != operation.fields.end()) {
    const bool text = returned->type == Type::kBytes;
    type = text ? "String" : JavaPrimitive(returned->type);
    ending = text ? "returned().asString()" : StrCat("returned().", type, "Value()");
  }
  return method(StrCat("public static ", type, " ", name), StrCat("\"", name, "\""), ending);
}

}  // namespace

std::string JavaMethods(const Api& api, int library) {
  std::vector<std::string> methods;
  for (const Operation& operation : api.operations) {
    if (operation.library != library) continue;
    for (const Function& function : operation.functions) {
      methods.push_back(Method(api, operation, function));
    }
  }
  return absl::StrJoin(methods, "\n");
}

}  // namespace gpuwire::plugin
