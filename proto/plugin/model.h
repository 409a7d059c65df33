// The API as the generators see it: read from the protos, checked, and with every family of
// functions spelled out. proto/gpuwire/v1/options.proto explains the members.

#ifndef GPUWIRE_PROTO_PLUGIN_MODEL_H_
#define GPUWIRE_PROTO_PLUGIN_MODEL_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "proto/plugin/rule.h"
#include "proto/wire/field_kinds.h"

namespace gpuwire::plugin {

using wire::Mode;
using wire::Role;
using wire::Type;

struct Library {
  std::string name;  // As in "runtime".
  std::string java_class;
  std::vector<int> statuses;  // In the order of wire::Failure.
};

struct HandleKind {
  std::string name;  // As in "stream".
  std::string java_class;
  bool real_id = false;
  std::string driver_class;
};

struct Member {
  std::string name;  // In C and Java.
  int number = 0;
  Type type = Type::kInt32;
  bool repeated = false;
  std::string c_struct;  // With Type::kMessage: a key of Api::structs.
  bool c_only = false;
  int device_attribute = 0;
};

struct Part {
  std::string parameter;
  std::string member;  // The path after the parameter.
  std::string java_member;
  Rule when;
};

struct Field {
  std::string name;
  int number = 0;
  Type type = Type::kInt32;
  Role role = Role::kNumber;
  bool repeated = false;
  int kind = 0;     // A key of Api::handle_kinds.
  int setting = 0;  // Indexes Api::settings.
  int depends_on = -1;
  std::map<int, Rule> traits;  // With Role::kChanges. The keys index Api::traits.
  bool kept = false;
  bool partial = false;
  // These two index Operation::fields.
  int null_flag = -1;
  int key = -1;
  bool address = false;
  bool unshaped = false;
  bool selects_device = false;
  bool nullable = false;
  Rule size;  // Bytes for a device address, an allocation or a scalar; elements for a host array.
  Rule on_device;
  Rule least;
  Rule filled;
  std::string c_struct;  // A key of Api::structs.
  bool creates = false;  // With Role::kHandleOutput.
  std::string java_type;
  Part part;  // Without a parameter, the field is one itself.
};

// All rules are set. The numbers index Operation::fields.
struct Bulk {
  int field = 0;
  int device = 0;
  int asynchronous = 0;
  int stream = 0;
  Rule width;
  Rule height;
  Rule host_pitch;
  Rule device_pitch;
  int failed_status = 0;
  Rule depth;
  Rule host_rows;
  bool region = false;
};

struct Refusal {
  Rule when;
  int status = 0;
  std::string reason;
};

// A parameter, or one part of a parameter that is a struct.
struct Argument {
  std::string name;           // The parameter's, as C and JCuda spell it.
  int field = 0;              // Indexes Operation::fields.
  std::string c_struct = {};  // With a part: the parameter's type.
  bool helper_only = false;
};

struct Function {
  // The first argument of each parameter. A struct's other parts follow it in `arguments`.
  std::vector<size_t> Parameters() const;
  bool HasParts() const;

  std::string name;    // Empty for a helper with no C function behind it.
  std::string helper;  // Empty for a public function.
  bool wide = false;
  bool overloaded = false;
  bool java_narrow = false;
  bool java_long_result = false;
  std::string java_suffix;
  std::vector<Argument> arguments;
  // By field index. Every function of an operation fixes the same fields, some to zero.
  std::map<int, uint64_t> fixed;
};

struct Operation {
  // The first field of that name, ignoring case and underscores, or -1.
  int FindField(std::string_view field_name) const;
  // Whether a field of the response holds the new bytes of this one.
  bool Overwrites(const Field& scalar) const;

  std::string name;
  std::string method;  // As gRPC names it.
  std::string comment;
  uint32_t id = 0;
  int library = 0;  // A key of Api::libraries.
  Mode mode = Mode::kWaits;
  std::vector<Field> fields;  // The request's, then the response's without its status.
  size_t request_fields = 0;
  std::vector<Function> functions;
  std::vector<Refusal> refusals;
  std::optional<Bulk> bulk;
  bool checks_bounds = false;
  bool irregular = false;
};

struct Api {
  // The index of a trait, or -1.
  int FindTrait(std::string_view name) const;

  std::map<int, Library> libraries;
  std::map<int, HandleKind> handle_kinds;
  std::map<std::string, std::vector<Member>> structs;  // By C name.
  std::vector<std::string> traits;
  std::vector<std::string> settings;
  std::vector<Operation> operations;  // By ascending id.
};

// What a generator makes: each file's text by its relative path.
using Files = std::map<std::string, std::string>;

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_MODEL_H_
