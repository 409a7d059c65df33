// The vocabulary that the plugin shares with the code that it generates.

#ifndef GPUWIRE_PROTO_WIRE_FIELD_KINDS_H_
#define GPUWIRE_PROTO_WIRE_FIELD_KINDS_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace gpuwire::wire {

// The plugin refuses protos that go past these.
inline constexpr size_t kMaxFields = 48;  // In a request and its response together.
inline constexpr size_t kMaxTraits = 24;

inline constexpr size_t kMaxScalarBytes = 48;

inline constexpr int kStreamKind = 1;  // HANDLE_KIND_STREAM
inline constexpr uint64_t kPerThreadStream = 2;

inline constexpr int kContextKind = 32;  // HANDLE_KIND_CONTEXT
// Call.context, where it is not the id of a created context.
inline constexpr uint64_t kPrimaryContext = 0;
inline constexpr uint64_t kNoContext = 1;

// As a handle, a device's primary context has this id plus the device's number.
inline constexpr uint64_t kFirstPrimaryContext = uint64_t{1} << 48;
constexpr bool IsPrimaryContext(uint64_t id) { return id - kFirstPrimaryContext < 4096; }

// As cuInit is, and neither cudaFree nor cublasCreate.
constexpr bool IsDriverFunction(std::string_view name) {
  return name.size() > 2 && name.starts_with("cu") && name[2] >= 'A' && name[2] <= 'Z';
}

// Numbered as in options.proto.
enum class Mode : uint8_t { kWaits = 1, kSynchronizes, kPipelined, kRemembered };

enum class Type : uint8_t {
  kInt32,  // Enums too.
  kUint32,
  kInt64,
  kUint64,
  kSint64,
  kBool,
  kFloat,
  kDouble,
  kBytes,  // Strings too.
  kMessage,
};

enum class Role : uint8_t {
  // In requests.
  kNumber,
  kUses,
  kCreates,
  kDestroys,
  kChanges,
  kSpans,
  kFrees,
  kScalar,
  kHostIn,
  kUpload,
  // In responses.
  kOutput,  // One number or struct.
  kHandleOutput,
  kAllocates,
  kHostOut,
  kDownload,
  kReturned,
  kOverwrites,  // The new bytes of the request's scalar of the same name.
  // In requests again.
  kInput,  // One struct or string.
  kUsesMany,
};

constexpr uint32_t RoleBit(Role role) { return 1U << static_cast<int>(role); }

// Whether a request field with this role names a handle that exists already.
constexpr bool NamesLiveHandle(Role role) {
  return role == Role::kUses || role == Role::kDestroys || role == Role::kChanges;
}

// The bytes in one number of this type in host memory.
constexpr size_t SizeOf(Type type) {
  return type == Type::kInt32 || type == Type::kUint32 || type == Type::kFloat ? 4 : 8;
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_FIELD_KINDS_H_
