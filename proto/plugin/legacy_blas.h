// The generators of cuBLAS's legacy API. It has no operations of its own: each routine is its `_v2`
// form with an implicit handle, letters for modes, scalars by value and the result returned.

#ifndef GPUWIRE_PROTO_PLUGIN_LEGACY_BLAS_H_
#define GPUWIRE_PROTO_PLUGIN_LEGACY_BLAS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "proto/plugin/model.h"

namespace gpuwire::plugin {

struct LegacyArgument {
  enum class Kind { kSame, kLetter, kScalar, kRepeated, kResult };

  Kind kind;
  // With kRepeated, that of the earlier parameter that is passed again.
  std::string name;
  const Field* field;
  // With kLetter, the hand-written function that reads it, in lowerCamelCase.
  std::string reader = {};
};

// It points into the Api.
struct LegacyRoutine {
  std::string name;
  const Operation* operation;
  const Function* function;               // The `_v2` form.
  std::vector<LegacyArgument> arguments;  // Those of the `_v2` form, without the handle.
  bool irregular = false;                 // The clients have it by hand.
};

std::vector<LegacyRoutine> LegacyRoutines(const Api& api);

// client_blas_legacy.cc
Files GenerateLegacyCpp(const Api& api);

// JCublas.java, from its template in `templates`.
absl::StatusOr<Files> GenerateLegacyJava(const Api& api, const std::string& templates);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_LEGACY_BLAS_H_
