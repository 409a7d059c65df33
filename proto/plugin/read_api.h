// Turns the protos' descriptors into the model.

#ifndef GPUWIRE_PROTO_PLUGIN_READ_API_H_
#define GPUWIRE_PROTO_PLUGIN_READ_API_H_

#include <vector>

#include "absl/status/statusor.h"
#include "proto/plugin/model.h"

namespace google::protobuf {
class FileDescriptor;
}  // namespace google::protobuf

namespace gpuwire::plugin {

// A failure names the operation and what is wrong with it.
absl::StatusOr<Api> ReadApi(const std::vector<const google::protobuf::FileDescriptor*>& files);

}  // namespace gpuwire::plugin

#endif  // GPUWIRE_PROTO_PLUGIN_READ_API_H_
