#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/cpp.h"

namespace gpuwire::plugin {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

template <typename Enum>
std::string Enumerator(std::string_view type, Enum value) {
  return StrCat(type, "{", static_cast<int>(value), "}");
}

std::string Capitalized(std::string word) {
  word[0] = absl::ascii_toupper(word[0]);
  return word;
}

class TableWriter {
 public:
  explicit TableWriter(const Api& api) : api_(api) {}

  std::string Write() {
    for (const auto& [name, members] : api_.structs) WriteStruct(name);
    for (const Operation& operation : api_.operations) WriteOperation(operation);
    std::string text = StrCat(kCppBanner, R"(#include "common/cuda_api.h"
#include "common/status_names.h"
#include "proto/wire/saturating.h"
#include "proto/wire/spec.h"
namespace gpuwire::wire {
namespace {
)",
                              parts_, "constexpr OperationSpec kOperations[] = {\n", operations_,
                              "};\nconstexpr FunctionSpec kFunctions[] = {\n", functions_, R"(};
}  // namespace
std::span<const OperationSpec> Operations() { return kOperations; }
std::span<const FunctionSpec> Functions() { return kFunctions; }
const char* HandleKindName(int kind) {
  switch (kind) {
)");
    for (const auto& [number, kind] : api_.handle_kinds) {
      StrAppend(&text, "    case ", number, ": return \"", kind.name, "\";\n");
    }
    StrAppend(&text, "    default: return \"unknown\";\n  }\n}\n");
    for (const auto& [number, library] : api_.libraries) {
      StrAppend(&text, Substitute("const LibrarySpec k$0Library = {\"$1\", $0StatusName, {$2}};\n",
                                  Capitalized(library.name), library.name,
                                  absl::StrJoin(library.statuses, ", ")));
    }
    return text + "}  // namespace gpuwire::wire\n";
  }

 private:
  // Defines `pattern`, with $0 for a new name, unless the same was defined before. Gives the name.
  std::string Define(const std::string& pattern) {
    const auto [entry, fresh] = names_.try_emplace(pattern, StrCat("part", names_.size()));
    if (fresh) StrAppend(&parts_, Substitute(pattern, entry->second), "\n");
    return entry->second;
  }

  std::string Array(std::string_view type, const std::vector<std::string>& items) {
    if (items.empty()) return "{}";
    return Define(StrCat("constexpr ", type, " $0[] = {", absl::StrJoin(items, ",\n  "), "};"));
  }

  std::string RuleFunction(const Operation& operation, const Rule& rule) {
    if (!rule) return "nullptr";
    const RuleSyntax syntax = {.number =
                                   [&](const std::string& field) {
                                     return StrCat("in.Number(", operation.FindField(field), ")");
                                   },
                               .trait =
                                   [&](const std::string& field, const std::string& trait) {
                                     return StrCat("in.Trait(", operation.FindField(field), ", ",
                                                   api_.FindTrait(trait), ")");
                                   },
                               .query =
                                   [&](const std::string& function, const std::string& field) {
                                     return StrCat("in.Query(\"", function, "\", ",
                                                   operation.FindField(field), ")");
                                   }};
    return Define(StrCat("int64_t $0([[maybe_unused]] const RuleInputs& in) { return ",
                         Render(rule, syntax), "; }"));
  }

  std::string WriteStruct(const std::string& name) {
    if (name.empty()) return "nullptr";
    std::vector<std::string> members;
    for (const Member& member : api_.structs.at(name)) {
      const std::string place =
          member.device_attribute != 0
              ? "0, 0"
              : Substitute("offsetof($0, $1), sizeof($0::$1)", name, member.name);
      members.push_back(Substitute("{$0, $1, $2, $3, $4, $5}", member.number,
                                   Enumerator("Type", member.type), place, member.repeated,
                                   WriteStruct(member.c_struct), member.device_attribute));
    }
    return "&" + Define(StrCat("constexpr StructSpec $0 = {sizeof(", name, "), ",
                               Array("MemberSpec", members), "};"));
  }

  std::string FieldEntry(const Operation& operation, const Field& field) {
    std::vector<std::string> traits;
    traits.reserve(field.traits.size());
    for (const auto& [trait, rule] : field.traits) {
      traits.push_back(StrCat("{", trait, ", ", RuleFunction(operation, rule), "}"));
    }
    return StrCat(
        Substitute("{\"$0\", $1, $2, $3, $4, $5, $6, $7, $8, ", field.name, field.number,
                   Enumerator("Type", field.type), Enumerator("Role", CppRole(operation, field)),
                   field.kind, field.setting, field.depends_on, field.unshaped, field.nullable),
        Substitute("$0, $1, $2, $3, $4, $5, $6, $7, $8, ", RuleFunction(operation, field.size),
                   RuleFunction(operation, field.on_device), RuleFunction(operation, field.filled),
                   WriteStruct(field.c_struct), field.creates,
                   field.kind != 0 && api_.handle_kinds.at(field.kind).real_id, field.kept,
                   field.partial, field.null_flag),
        Substitute("$0, $1, $2}", field.key, field.address, Array("TraitSpec", traits)));
  }

  std::string BulkEntry(const Operation& operation) {
    if (!operation.bulk) return "nullptr";
    const Bulk& bulk = *operation.bulk;
    const auto rule = [&](const Rule& which) { return RuleFunction(operation, which); };
    return "&" +
           Define(StrCat(
               Substitute("constexpr BulkSpec $$0 = {$0, $1, $2, $3, $4, $5, $6, $7, $8, ",
                          bulk.field, bulk.device, bulk.asynchronous, bulk.stream, rule(bulk.width),
                          rule(bulk.height), rule(bulk.host_pitch), rule(bulk.device_pitch),
                          bulk.failed_status),
               Substitute("$0, $1, $2};", rule(bulk.depth), rule(bulk.host_rows), bulk.region)));
  }

  void WriteOperation(const Operation& operation) {
    std::vector<std::string> fields;
    fields.reserve(operation.fields.size());
    uint32_t roles = 0;
    int device_selector = -1;
    for (const Field& field : operation.fields) {
      roles |= wire::RoleBit(CppRole(operation, field));
      if (field.selects_device) device_selector = static_cast<int>(fields.size());
      fields.push_back(FieldEntry(operation, field));
    }
    std::vector<std::string> refusals;
    refusals.reserve(operation.refusals.size());
    for (const Refusal& refusal : operation.refusals) {
      refusals.push_back(Substitute("{$0, $1, \"$2\"}", RuleFunction(operation, refusal.when),
                                    refusal.status, absl::CEscape(refusal.reason)));
    }
    StrAppend(&operations_,
              Substitute("  {\"$0\", \"$1\", $2, &k$3Library, $4, $5, $6, $7, $8, ", operation.name,
                         operation.method, operation.id,
                         Capitalized(api_.libraries.at(operation.library).name),
                         Enumerator("Mode", operation.mode), Array("FieldSpec", fields),
                         operation.request_fields, function_count_, operation.functions.size()),
              Substitute("$0, $1, $2, $3, $4},\n", Array("RefusalSpec", refusals),
                         BulkEntry(operation), operation.checks_bounds, roles, device_selector));
    for (const Function& function : operation.functions) WriteFunction(operation, function);
    ++operation_count_;
  }

  void WriteFunction(const Operation& operation, const Function& function) {
    std::vector<std::string> arguments;
    arguments.reserve(function.arguments.size());
    for (const Argument& argument : function.arguments) arguments.push_back(StrCat(argument.field));
    std::vector<std::string> fixed;
    fixed.reserve(function.fixed.size());
    for (const auto& [field, value] : function.fixed) {
      fixed.push_back(StrCat("{", field, ", ", value, "}"));
    }
    StrAppend(&functions_,
              Substitute("  {\"$0\", $1, $2, $3},\n",
                         function.name.empty() ? operation.name : function.name, operation_count_,
                         Array("uint8_t", arguments), Array("FixedField", fixed)));
    ++function_count_;
  }

  const Api& api_;
  std::map<std::string, std::string> names_;
  std::string parts_;
  std::string operations_;
  std::string functions_;
  size_t operation_count_ = 0;
  size_t function_count_ = 0;
};

}  // namespace

Files GenerateCppTables(const Api& api) { return {{"tables.cc", TableWriter(api).Write()}}; }

}  // namespace gpuwire::plugin
