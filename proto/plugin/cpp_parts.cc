// Takes struct parameters apart in the client, and puts them together again in the worker.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "proto/plugin/cpp.h"

namespace gpuwire::plugin {
namespace {

using absl::StrAppend;
using absl::StrCat;
using absl::Substitute;

// One argument of a function.
struct Slot {
  size_t index;
  size_t parameter;
  const Field* field;
  bool is_part;
  bool is_result;  // The function writes it.
};

std::vector<Slot> SlotsOf(const Operation& operation, const Function& function) {
  const std::vector<size_t> firsts = function.Parameters();
  std::vector<Slot> slots;
  for (const Argument& argument : function.arguments) {
    const Field& field = operation.fields[argument.field];
    const size_t parameter = std::ranges::upper_bound(firsts, slots.size()) - firsts.begin() - 1;
    slots.push_back({slots.size(), parameter, &field, !argument.c_struct.empty(),
                     static_cast<size_t>(argument.field) >= operation.request_fields ||
                         field.role == Role::kCreates});
  }
  return slots;
}

// Whether a part is in use. `number` reads another argument.
std::string InUse(const Operation& operation, const std::vector<Slot>& slots, const Slot& slot,
                  const std::function<std::string(const Slot&)>& number) {
  if (!slot.field->part.when) return "true";
  const auto field = [&](const std::string& name) {
    const auto found =
        std::ranges::find(slots, &operation.fields[operation.FindField(name)], &Slot::field);
    return found == slots.end() ? name : StrCat("static_cast<int64_t>(", number(*found), ")");
  };
  return StrCat("(", Render(slot.field->part.when, {field, nullptr, nullptr}), " != 0)");
}

}  // namespace

// Each part is copied to a variable, so that the members of a union do not overwrite one another.
std::string ClientBodyWithParts(const Operation& operation, const Function& function,
                                size_t index) {
  const std::vector<Slot> slots = SlotsOf(operation, function);
  const auto variable = [](const Slot& slot) {
    return slot.is_part ? StrCat("v", slot.index) : StrCat("a", slot.parameter);
  };
  std::string before;
  for (const size_t first : function.Parameters()) {
    if (!slots[first].is_part) continue;
    StrAppend(
        &before,
        Substitute("  auto* const s$0 = StructIn(a$0);\n"
                   "  if (s$0 == nullptr) return static_cast<C::Result>(RefuseNull($1, \"$2\"));\n",
                   slots[first].parameter, index, function.arguments[first].name));
  }
  std::string arguments;
  std::string after;
  for (const Slot& slot : slots) {
    if (!slot.is_part) {
      StrAppend(&arguments, ", ", variable(slot));
      continue;
    }
    const std::string member = StrCat("s", slot.parameter, "->", slot.field->part.member);
    const std::string in_use = InUse(operation, slots, slot, variable);
    StrAppend(&before, "  auto ", variable(slot), " = ", member, ";\n");
    if (slot.is_result) {
      StrAppend(&arguments, ", &", variable(slot));
      StrAppend(&after, "  if (", in_use, ") ", member, " = ", variable(slot), ";\n");
    } else {
      StrAppend(&arguments, ", ", in_use, " ? ToSlot(", slot.field->c_struct.empty() ? "" : "&",
                variable(slot), ") : 0");
    }
  }
  return StrCat("  using namespace gpuwire::client;\n  using namespace gpuwire::wire;\n", before,
                "  const Result result = Invoke(", index, arguments, ");\n", after);
}

std::string WorkerBodyWithParts(const Operation& operation, const Function& function) {
  const std::vector<Slot> slots = SlotsOf(operation, function);
  const auto member = [](const Slot& slot) {
    return StrCat("s", slot.parameter, ".value.", slot.field->part.member);
  };
  const auto number = [&](const Slot& slot) {
    return slot.is_result ? member(slot) : StrCat("slots[", slot.index, "]");
  };
  std::string before;
  std::vector<std::string> arguments;
  for (const size_t first : function.Parameters()) {
    const size_t i = slots[first].parameter;
    if (slots[first].is_part) StrAppend(&before, "  StructFor<C::Parameter<", i, ">> s", i, ";\n");
    arguments.push_back(slots[first].is_part
                            ? StrCat("s", i, ".Pass()")
                            : Substitute("FromSlot<C::Parameter<$0>>(slots[$1])", i, first));
  }
  std::string after;
  for (const Slot& slot : slots) {
    if (!slot.is_part) continue;
    const Field& field = *slot.field;
    StrAppend(slot.is_result ? &after : &before,
              Substitute("  static_assert(sizeof($0) == $1, \"$2 has another size in C\");\n"
                         "  if ($3) $4Part($0, slots[$5]);\n",
                         member(slot),
                         field.c_struct.empty() ? StrCat(wire::SizeOf(field.type))
                                                : StrCat("sizeof(", field.c_struct, ")"),
                         field.name, InUse(operation, slots, slot, number),
                         slot.is_result ? "Save" : "Load", slot.index));
  }
  return StrCat("  using namespace wire;\n", before,
                "  *result = ToSlot(reinterpret_cast<C::Pointer>(function)(",
                absl::StrJoin(arguments, ", "), "));\n", after, "  return true;\n");
}

}  // namespace gpuwire::plugin
