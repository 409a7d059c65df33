#include "proto/plugin/model.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"

namespace gpuwire::plugin {
namespace {

std::string Fold(std::string_view name) {
  return absl::AsciiStrToLower(absl::StrReplaceAll(name, {{"_", ""}}));
}

}  // namespace

std::vector<size_t> Function::Parameters() const {
  std::vector<size_t> firsts;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (i == 0 || arguments[i].name != arguments[i - 1].name) firsts.push_back(i);
  }
  return firsts;
}

bool Function::HasParts() const {
  return std::ranges::any_of(arguments, [](const Argument& a) { return !a.c_struct.empty(); });
}

int Operation::FindField(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, Fold(field_name),
                                       [](const Field& field) { return Fold(field.name); });
  return found == fields.end() ? -1 : static_cast<int>(found - fields.begin());
}

bool Operation::Overwrites(const Field& scalar) const {
  return std::ranges::any_of(fields, [&](const Field& field) {
    return field.role == Role::kOverwrites && field.name == scalar.name;
  });
}

int Api::FindTrait(std::string_view name) const {
  const auto found = std::ranges::find(traits, name);
  return found == traits.end() ? -1 : static_cast<int>(found - traits.begin());
}

}  // namespace gpuwire::plugin
