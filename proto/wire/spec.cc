#include "proto/wire/spec.h"

#include <algorithm>
#include <vector>

namespace gpuwire::wire {
namespace {

template <typename Value, typename Member>
int IndexOf(std::span<const FieldSpec> fields, const Value& value, Member member) {
  const auto found = std::ranges::find(fields, value, member);
  return found == fields.end() ? -1 : static_cast<int>(found - fields.begin());
}

}  // namespace

int OperationSpec::Find(std::string_view field_name) const {
  return IndexOf(fields, field_name, &FieldSpec::name);
}

int OperationSpec::Search(Role role) const { return IndexOf(fields, role, &FieldSpec::role); }

int OperationSpec::BadRangeStatus() const {
  return bulk != nullptr && bulk->failed_status != 0 ? bulk->failed_status
                                                     : library->Status(Failure::kInvalidValue);
}

absl::InlinedVector<NewTrait, 4> NewTraits(const OperationSpec& operation,
                                           const RuleInputs& inputs) {
  absl::InlinedVector<NewTrait, 4> traits;
  for (int i = 0; i < static_cast<int>(operation.request_fields); ++i) {
    for (const TraitSpec& spec : operation.fields[i].traits) {
      traits.push_back({i, spec.trait, spec.value(inputs)});
    }
  }
  return traits;
}

const OperationSpec* FindOperation(uint32_t id) {
  static const auto& by_id = *[] {
    auto* table = new std::vector<const OperationSpec*>(Operations().back().id + 1);
    for (const OperationSpec& operation : Operations()) (*table)[operation.id] = &operation;
    return table;
  }();
  return id < by_id.size() ? by_id[id] : nullptr;
}

}  // namespace gpuwire::wire
