#include "proto/plugin/coverage.h"

#include "absl/strings/str_cat.h"
#include "proto/plugin/legacy_blas.h"
#include "proto/plugin/unsupported.h"

namespace gpuwire::plugin {

Files GenerateCoverageFacts(const Api& api) {
  std::string text;
  for (const Operation& operation : api.operations) {
    for (const Function& function : operation.functions) {
      if (function.name.empty()) continue;
      absl::StrAppend(&text, "family ", function.name, " ", operation.name, "\n");
      if (operation.bulk) continue;  // The worker makes these of plain copies.
      absl::StrAppend(&text, "calls ", function.name, " ", function.name, "\n");
      // In the other libraries, a helper serves only the function of its own name.
      const std::string& library = api.libraries.at(operation.library).name;
      if (!function.helper.empty() && (library == "runtime" || library == "blas"))
        absl::StrAppend(&text, "internal ", function.name, "\n");
    }
  }
  for (const LegacyRoutine& routine : LegacyRoutines(api)) {
    absl::StrAppend(&text, "family ", routine.name, " ", routine.operation->name, "\n", "calls ",
                    routine.name, " ", routine.function->name, "\n");
  }
  for (const Unsupported& function : UnsupportedFunctions()) {
    absl::StrAppend(&text, "unsupported ", function.name, " ", function.reason, "\n");
  }
  return {{"coverage_facts.txt", text}};
}

}  // namespace gpuwire::plugin
