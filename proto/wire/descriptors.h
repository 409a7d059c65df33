// The API's .proto files, for gRPC reflection.

#ifndef GPUWIRE_PROTO_WIRE_DESCRIPTORS_H_
#define GPUWIRE_PROTO_WIRE_DESCRIPTORS_H_

#include <span>
#include <string_view>

namespace gpuwire::wire {

struct ProtoFile {
  const char* name;
  std::string_view descriptor;  // A serialized FileDescriptorProto.
};

std::span<const ProtoFile> ProtoFiles();

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_DESCRIPTORS_H_
