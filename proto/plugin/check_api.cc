#include "proto/plugin/check_api.h"

#include <algorithm>
#include <set>
#include <string>

#include "absl/strings/str_cat.h"

namespace gpuwire::plugin {
namespace {

class OperationChecker {
 public:
  OperationChecker(const Api& api, const Operation& operation) : api_(api), operation_(operation) {}

  absl::Status Check() {
    Require(operation_.id != 0, "it has no id");
    Require(operation_.fields.size() <= wire::kMaxFields, "it has too many fields");
    Require(!operation_.functions.empty(), "it has no function");
    const size_t overwritten =
        std::ranges::count(operation_.fields, Role::kOverwrites, &Field::role);
    const bool changes = std::ranges::count(operation_.fields, Role::kChanges, &Field::role) != 0;
    Require(operation_.mode != Mode::kPipelined || changes ||
                operation_.fields.size() == operation_.request_fields + overwritten,
            "it has results, so it cannot be pipelined");
    int previous = 0;
    for (size_t i = 0; i < operation_.fields.size(); ++i) {
      const Field& field = operation_.fields[i];
      Require(i == operation_.request_fields || field.number > previous,
              "its fields are not in the order of their numbers");
      previous = field.number;
      CheckField(field);
    }
    if (operation_.bulk) {
      const Bulk& bulk = *operation_.bulk;
      for (const Rule* rule :
           {&bulk.width, &bulk.height, &bulk.depth, &bulk.host_pitch, &bulk.host_rows}) {
        CheckRule(*rule);
      }
      CheckRule(bulk.device_pitch, Scope::kWorker);
    }
    for (const Refusal& refusal : operation_.refusals) {
      Require(refusal.status != 0, "a refusal has no status");
      CheckRule(refusal.when, Scope::kWorker);
    }
    CheckFunctions();
    return status_;
  }

 private:
  // Who evaluates a rule, and when.
  enum class Scope : unsigned char { kBothSides, kWorker, kAfterCall };

  void Require(bool condition, std::string_view problem) {
    if (condition) return;
    status_.Update(absl::InvalidArgumentError(absl::StrCat(operation_.name, ": ", problem)));
  }

  void CheckField(const Field& field) {
    const bool array = field.role == Role::kHostIn || field.role == Role::kHostOut ||
                       field.role == Role::kUsesMany;
    const bool bulk = field.role == Role::kUpload || field.role == Role::kDownload;
    const bool bytes = field.type == Type::kBytes;
    const bool overwrites = field.role == Role::kOverwrites;
    const bool text = bytes && (field.role == Role::kReturned || field.role == Role::kInput ||
                                field.role == Role::kHostOut);
    const bool raw = bytes && field.role == Role::kHostIn;
    const Field& first = operation_.fields[operation_.FindField(field.name)];
    Require(!overwrites || (first.role == Role::kScalar && first.name == field.name),
            field.name + " overwrites no scalar of the request");
    Require((!field.repeated || array) && (!bytes || bulk || overwrites || text || raw),
            field.name + " is a host array with no size rule");
    Require((array && !text && !raw) == field.repeated && (!(bulk || overwrites) || bytes) &&
                (field.type == Type::kMessage) ==
                    (field.role == Role::kScalar || !field.c_struct.empty()),
            field.name + " has a type that does not suit its role");
    const bool effect = field.role == Role::kCreates || field.role == Role::kDestroys ||
                        field.role == Role::kChanges || field.selects_device;
    const bool live = field.role == Role::kAllocates || field.role == Role::kFrees ||
                      field.role == Role::kHandleOutput || field.role == Role::kDownload;
    const bool piece = field.creates && !api_.handle_kinds.at(field.kind).real_id;
    Require(!(effect || live) || piece || operation_.mode != Mode::kRemembered,
            "it cannot be remembered, because of " + field.name);
    Require(!live || operation_.mode != Mode::kPipelined, "it must wait, because of " + field.name);
    Require(!field.kept || field.role == Role::kUses,
            field.name + " is kept, but is no used handle");
    for (const auto& [trait, rule] : field.traits) CheckRule(rule);
    CheckRule(field.size, field.role == Role::kSpans       ? Scope::kWorker
                          : field.role == Role::kAllocates ? Scope::kAfterCall
                                                           : Scope::kBothSides);
    CheckRule(field.part.when, Scope::kAfterCall);
    Require(field.part.parameter.empty() || !(array || bytes || field.role == Role::kScalar),
            field.name + " cannot be a part of a struct");
    CheckRule(field.on_device);
    CheckRule(field.least);
    CheckRule(field.filled, Scope::kAfterCall);
  }

  void CheckRule(const Rule& rule, Scope scope = Scope::kBothSides) {
    const auto has_role = [&](const std::string& name, auto allowed) {
      const int index = operation_.FindField(name);
      return index >= 0 && allowed(operation_.fields[index].role);
    };
    const auto handle = [&](const std::string& name) {
      Require(has_role(name, wire::NamesLiveHandle), "a rule takes " + name + " for a handle");
      return std::string();
    };
    Render(rule, {.number =
                      [&](const std::string& name) {
                        const auto number = [&](Role role) {
                          return role == Role::kNumber ||
                                 (wire::NamesLiveHandle(role) && scope == Scope::kWorker) ||
                                 (role == Role::kOutput && scope == Scope::kAfterCall);
                        };
                        Require(has_role(name, number), "a rule takes " + name + " for a number");
                        return std::string();
                      },
                  .trait =
                      [&](const std::string& name, const std::string& trait) {
                        Require(api_.FindTrait(trait) >= 0, "no operation sets the trait " + trait);
                        return handle(name);
                      },
                  .query =
                      [&](const std::string& /*function*/, const std::string& name) {
                        Require(scope == Scope::kWorker,
                                "a rule that clients evaluate has a query");
                        const auto many = [](Role role) { return role == Role::kUsesMany; };
                        return has_role(name, many) ? std::string() : handle(name);
                      }});
  }

  void CheckFunctions() {
    std::set<std::map<int, uint64_t>> selections;
    for (const Function& function : operation_.functions) {
      Require(selections.insert(function.fixed).second,
              "no fixed field tells " + function.name + " from the other functions");
      Require(!function.name.empty() ||
                  (!function.helper.empty() && (operation_.irregular || operation_.bulk)),
              "a function has no name");
      Require(!function.HasParts() ||
                  !std::ranges::count(operation_.fields, Type::kSint64, &Field::type),
              "a function with a struct of parts cannot have a sint64");
    }
  }

  const Api& api_;
  const Operation& operation_;
  absl::Status status_;
};

}  // namespace

absl::Status CheckApi(const Api& api) {
  if (api.traits.size() > wire::kMaxTraits) {
    return absl::InvalidArgumentError("there are more traits than kMaxTraits");
  }
  const auto twin = std::ranges::adjacent_find(api.operations, {}, &Operation::id);
  if (twin != api.operations.end()) {
    return absl::InvalidArgumentError(
        absl::StrCat(twin[0].name, " and ", twin[1].name, " have the same id"));
  }
  absl::Status status;
  for (const Operation& operation : api.operations) {
    status.Update(OperationChecker(api, operation).Check());
  }
  return status;
}

}  // namespace gpuwire::plugin
