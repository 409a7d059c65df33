// The generators of C++.

#ifndef GPUWIRE_PROTO_PLUGIN_CPP_H_
#define GPUWIRE_PROTO_PLUGIN_CPP_H_

#include <string_view>
#include <vector>

#include "proto/plugin/model.h"

namespace google::protobuf {
class FileDescriptor;
}  // namespace google::protobuf

namespace gpuwire::plugin {

inline constexpr std::string_view kCppBanner = "// Generated from the protos. Do not edit.\n";

// The field's role, where the device address of a bulk copy is a device address like any other.
inline Role CppRole(const Operation& operation, const Field& field) {
  const bool copied = operation.bulk && &operation.fields[operation.bulk->device] == &field;
  return copied ? Role::kSpans : field.role;
}

// tables.cc, which defines what proto/wire/spec.h declares.
Files GenerateCppTables(const Api& api);

// worker_calls.cc, client_LIBRARY.cc and client_helpers.h.
Files GenerateCppCalls(const Api& api);

// For a function with structs of parts. The client's body has the parameters a0, a1, ..., and
// leaves a `result`. The worker's is that of a CallSpec::call. In both, `C` is the wire::CFunction.
std::string ClientBodyWithParts(const Operation& operation, const Function& function, size_t index);
std::string WorkerBodyWithParts(const Operation& operation, const Function& function);

// descriptors.cc, which defines what proto/wire/descriptors.h declares.
Files GenerateCppDescriptors(const std::vector<const google::protobuf::FileDescriptor*>& protos);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_CPP_H_
