// What an API must satisfy before code is generated from it.

#ifndef GPUWIRE_PROTO_PLUGIN_CHECK_API_H_
#define GPUWIRE_PROTO_PLUGIN_CHECK_API_H_

#include "absl/status/status.h"
#include "proto/plugin/model.h"

namespace gpuwire::plugin {

// Reports the first fault, with its operation. The C++ compiler checks the rest: that each
// function's arguments fit its declaration in NVIDIA's headers.
absl::Status CheckApi(const Api& api);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_CHECK_API_H_
