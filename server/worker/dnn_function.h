// For the irregular operations that call a library's functions themselves.

#ifndef GPUWIRE_SERVER_WORKER_DNN_FUNCTION_H_
#define GPUWIRE_SERVER_WORKER_DNN_FUNCTION_H_

#include <string>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "common/cuda_api.h"
#include "proto/wire/c_function.h"
#include "server/worker/invocation.h"

// The backend's function of that name, or null. It is looked up once.
#define GPUWIRE_FIND_ONCE(invocation, name)                   \
  [](const ::gpuwire::Backend& backend) {                     \
    static const auto function = GPUWIRE_FIND(backend, name); \
    return function;                                          \
  }((invocation).session().backend)

namespace gpuwire::worker {

inline Outcome Lacking(const Invocation& invocation) {
  return invocation.Refuse(wire::Failure::kNotSupported,
                           absl::StrCat("the ", invocation.session().backend.name(),
                                        " backend does not have this function"));
}

// The native object of a handle field, or null.
template <typename Handle>
Handle Native(const Invocation& invocation, std::string_view field) {
  return static_cast<Handle>(invocation.native(invocation.operation().Find(field)));
}

// A 32-bit field, which may hold a number that its enum lacks.
template <typename Enum = int>
Enum Integer(const Invocation& invocation, std::string_view field) {
  return wire::FromSlot<Enum>(invocation.number(field));
}

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_DNN_FUNCTION_H_
