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

bool NamesClass(std::string_view java_type) {
  return std::ranges::any_of(java_type, absl::ascii_isupper);
}

bool IsDeviceAddress(const Operation& operation, int index) {
  const Field& field = operation.fields[index];
  return field.role == Role::kSpans || field.role == Role::kFrees ||
         field.role == Role::kAllocates ||
         (field.address && !field.repeated && field.type != Type::kBytes && field.kind == 0) ||
         (operation.bulk && operation.bulk->device == index);
}

bool IsPlainNumber(const Operation& operation, int index) {
  const Field& field = operation.fields[index];
  return field.role == Role::kNumber && !IsDeviceAddress(operation, index) &&
         !NamesClass(field.java_type);
}

// C's narrow integers are unsigned.
std::string_view Mask(const Field& field) {
  return field.java_type == "byte" ? " & 0xff" : field.java_type == "short" ? " & 0xffff" : "";
}

std::string ParameterType(const Api& api, const Operation& operation, const Function& function,
                          int index) {
  const Field& field = operation.fields[index];
  const bool in_driver = api.libraries.at(operation.library).name == "driver";
  if (!field.java_type.empty()) return field.java_type;
  if (field.kind != 0) {
    const HandleKind& kind = api.handle_kinds.at(field.kind);
    return StrCat(in_driver && !kind.driver_class.empty() ? kind.driver_class : kind.java_class,
                  field.repeated ? "[]" : "");
  }
  if (!field.c_struct.empty()) {
    return StrCat(JavaStructClass(api.libraries.at(operation.library), field.c_struct),
                  field.repeated ? "[]" : "");
  }
  if (field.type == Type::kBytes && field.role == Role::kHostIn) return "byte[]";
  if (field.type == Type::kBytes && field.role == Role::kInput) return "String";
  if (field.type == Type::kBytes && field.role == Role::kHostOut) return "String[]";
  if (IsDeviceAddress(operation, index)) return in_driver ? "CUdeviceptr" : "jcuda.Pointer";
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

// The statements of a method that come before its call, the steps of the call, and the statements
// that store results in the parts of structs.
struct Body {
  std::string before;
  std::string steps;
  std::string stores;
};

std::string JavaPath(const Part& part) { return StrCat(part.parameter, ".", part.java_member); }

// Whether a part is in use. Results are stored in the order of their fields, so a union's selector
// is there before its members.
std::string InUse(const Operation& operation, const Function& function, const Part& part) {
  const auto number = [&](const std::string& name) {
    const int index = operation.FindField(name);
    if (!operation.fields[index].part.parameter.empty())
      return JavaPath(operation.fields[index].part);
    const auto found = std::ranges::find(function.arguments, index, &Argument::field);
    return found == function.arguments.end() ? name : found->name;
  };
  return StrCat(Render(part.when, {number, nullptr, nullptr}), " != 0");
}

// Gives the expression that the call takes for a part. A result goes to a variable first, except
// for a new allocation or handle, which overwrites the object that is there, as a parameter's does.
std::string AddPart(const Api& api, const Operation& operation, const Function& function, int index,
                    Body& body) {
  const Field& field = operation.fields[index];
  const std::string type = ParameterType(api, operation, function, index);
  std::string path = JavaPath(field.part);
  const std::string in_use = field.part.when ? InUse(operation, function, field.part) : "true";
  if (field.role == Role::kAllocates || field.role == Role::kCreates) {
    StrAppend(&body.before, Substitute("    if ($0 == null) $0 = new $1();\n", path, type));
    return path;
  }
  if (static_cast<size_t>(index) < operation.request_fields) {
    return StrCat(in_use, " ? ", path, " : ", IsPlainNumber(operation, index) ? "0" : "null");
  }
  std::string variable = StrCat("v", index);
  std::string value = variable;
  std::string fresh = type + "()";
  if (type.ends_with("[]")) {
    fresh = JavaPrimitive(field.type) + "[1]";
    value += "[0]";
  }
  StrAppend(&body.before, "    ", type, " ", variable, " = new ", fresh, ";\n");
  StrAppend(&body.stores, "      if (", in_use, ") ", path, " = ", value, ";\n");
  return variable;
}

std::string Method(const Api& api, const Operation& operation, const Function& function) {
  const Library& library = api.libraries.at(operation.library);
  const std::string name = JavaMethodName(function.name) + function.java_suffix;
  const std::string name_for_errors =
      function.helper.empty() ? StrCat("\"", name, "\"") : "function";
  Body body;
  std::vector<std::string> parameters;
  if (!function.helper.empty()) parameters.emplace_back("String function");
  for (const size_t first : function.Parameters()) {
    const auto& [parameter, field, c_struct, helper_only] = function.arguments[first];
    parameters.push_back(StrCat(c_struct.empty() ? ParameterType(api, operation, function, field)
                                                 : JavaStructClass(library, c_struct),
                                " ", parameter));
    if (c_struct.empty()) continue;
    StrAppend(&body.before,
              Substitute("    io.gpuwire.internal.Library.requireParameter($0, \"$0\", $1);\n",
                         parameter, name_for_errors));
  }
  for (const auto& [field, value] : function.fixed) {
    if (value != 0) StrAppend(&body.steps, "\n        .number(", field, ", ", value, "L)");
  }
  for (const auto& [parameter, field, c_struct, helper_only] : function.arguments) {
    const bool part = !c_struct.empty();
    const std::string value = part ? AddPart(api, operation, function, field, body) : parameter;
    StrAppend(&body.steps, "\n        ",
              IsPlainNumber(operation, field)
                  ? Substitute(".number($0, $1$2)", field, value, Mask(operation.fields[field]))
                  : Substitute(".object($0, $1, \"$2\")", field, value,
                               part ? JavaPath(operation.fields[field].part) : parameter));
  }
  if (!body.stores.empty())
    StrAppend(&body.steps, "\n        .onSuccess(() -> {\n", body.stores, "    })");
  const auto method = [&](const std::string& heading, const std::string& ending) {
    return Substitute(
        "$0  $1($2) {\n$3    return API.begin($4.$5.INSTANCE, $6)$7\n        .$8;\n  }\n",
        Comment(operation), heading, absl::StrJoin(parameters, ", "), body.before,
        JavaTableClass(library), operation.name, name_for_errors, body.steps, ending);
  };

  if (!function.helper.empty()) {
    return method(
        StrCat("static io.gpuwire.internal.Result ",
               absl::AsciiStrToLower(function.helper.substr(0, 1)), function.helper.substr(1)),
        "run()");
  }
  std::string type = "int";
  std::string ending = "status()";
  const auto returned = std::ranges::find(operation.fields, Role::kReturned, &Field::role);
  if (returned != operation.fields.end()) {
    const bool text = returned->type == Type::kBytes;
    type = text ? "String" : JavaPrimitive(returned->type);
    ending = text ? "returned().asString()" : StrCat("returned().", type, "Value()");
  }
  if (name == "cuCtxGetId") type = "final " + type;  // JCuda declares this one so.
  return method(StrCat("public static ", type, " ", name), ending);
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
