// The tables that describe each operation at run time. The plugin generates them from the protos;
// the worker and the C++ client walk them. All of it is constant.

#ifndef GPUWIRE_PROTO_WIRE_SPEC_H_
#define GPUWIRE_PROTO_WIRE_SPEC_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "proto/wire/field_kinds.h"

namespace gpuwire::wire {

// What a rule can ask about one call. `field` indexes OperationSpec::fields.
class RuleInputs {
 public:
  virtual int64_t Number(int field) const = 0;
  // Zero for a null handle.
  virtual int64_t Trait(int field, int trait) const = 0;
  // What `function(handle, size_t*)` stores, or zero if it fails. Only the worker can tell.
  virtual int64_t Query(const char* /*function*/, int /*field*/) const { return 0; }

 protected:
  ~RuleInputs() = default;
};

using Rule = int64_t (*)(const RuleInputs&);

// A field's slot (see c_function.h) as a rule sees it: a huge unsigned number stays huge.
inline int64_t RuleNumber(Type type, uint64_t slot) {
  return type == Type::kUint64 && slot > INT64_MAX ? INT64_MAX : static_cast<int64_t>(slot);
}

inline uint64_t EvaluateSize(Rule rule, const RuleInputs& inputs) {
  const int64_t size = rule(inputs);
  return size < 0 ? 0 : size;
}

// As protobuf numbers them.
enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

constexpr WireType WireTypeOf(Type type, bool repeated = false) {
  if (repeated || type == Type::kBytes || type == Type::kMessage) return kDelimited;
  if (type == Type::kFloat) return kFixed32;
  return type == Type::kDouble ? kFixed64 : kVarint;
}

struct StructSpec;

struct MemberSpec {
  int number;
  Type type;
  size_t offset = 0;
  size_t size = 0;  // Of the whole member, so of all an array's elements. Zero if C lacks it.
  bool repeated = false;
  const StructSpec* nested = nullptr;
  int device_attribute = 0;
};

struct StructSpec {
  size_t size;
  std::span<const MemberSpec> members;
};

struct TraitSpec {
  int trait;
  Rule value;
};

// proto/gpuwire/v1/options.proto explains the members.
struct FieldSpec {
  const char* name;
  int number;
  Type type;
  Role role;
  int kind = 0;     // A HandleKind.
  int setting = 0;  // With Role::kChanges.
  int depends_on = -1;
  bool unshaped = false;

  bool nullable = false;
  // Bytes for a device address, an allocation or a scalar; elements for a host array.
  Rule size = nullptr;
  Rule on_device = nullptr;
  Rule filled = nullptr;
  const StructSpec* c_struct = nullptr;
  bool creates = false;  // With Role::kHandleOutput.
  bool real_id = false;
  bool kept = false;
  bool partial = false;
  int null_flag = -1;
  int key = -1;
  bool address = false;
  std::span<const TraitSpec> traits = {};  // With Role::kChanges.
  WireType wire_type =
      WireTypeOf(type, role == Role::kHostIn || role == Role::kHostOut || role == Role::kUsesMany);
};

struct BulkSpec {
  int field;   // The bytes.
  int device;  // The device address: a Role::kSpans field, with a size rule only if `region`.
  int asynchronous;
  int stream;
  Rule width;
  Rule height;
  Rule host_pitch;
  Rule device_pitch;
  int failed_status;
  Rule depth;
  Rule host_rows;
  bool region;
};

struct RefusalSpec {
  Rule when;
  int status;
  const char* reason;
};

// The failures that gpuwire itself finds, in no library's enum.
enum class Failure : uint8_t {
  kInvalidValue,
  kInvalidHandle,
  kOutOfMemory,
  kNotSupported,
  kExecutionFailed,
  kNoServer,
  kSessionLost,
};

struct LibrarySpec {
  int Status(Failure failure) const { return statuses[static_cast<int>(failure)]; }

  const char* name;
  const char* (*status_name)(int status);
  int statuses[7];
};

struct OperationSpec {
  std::span<const FieldSpec> request() const { return fields.first(request_fields); }
  std::span<const FieldSpec> response() const { return fields.subspan(request_fields); }
  // The index of the first field of that name, or of that role. -1 if there is none.
  int Find(std::string_view field_name) const;
  int Find(Role role) const { return (roles & RoleBit(role)) == 0 ? -1 : Search(role); }
  int Search(Role role) const;
  // Whether a call can be answered from its shape.
  bool has_shape() const { return mode == Mode::kPipelined || mode == Mode::kRemembered; }
  // The scalar that a field with Role::kOverwrites names.
  int Overwritten(const FieldSpec& field) const { return Find(field.name); }
  // Whether it is a copy or a memset: any alignment will do, and every backend checks its bounds.
  bool copies() const { return checks_bounds || bulk != nullptr; }
  // The status of a call that has a bad range of memory, on the host or on the device.
  int BadRangeStatus() const;

  const char* name;
  const char* method;  // As gRPC names it.
  uint32_t id;
  const LibrarySpec* library;
  Mode mode;
  std::span<const FieldSpec> fields;  // The request's, then the response's without its status.
  size_t request_fields;
  size_t first_function;  // In Functions().
  size_t function_count;
  std::span<const RefusalSpec> refusals = {};
  const BulkSpec* bulk = nullptr;
  bool checks_bounds = false;
  // These two sum up the fields, so that most calls need not walk them.
  uint32_t roles = 0;
  int device_selector = -1;  // The field that `selects_device`.
};

// A trait's new value, for the handle of a field that the call changes.
struct NewTrait {
  int field;
  int trait;
  int64_t value;
};

// All are worked out before any is stored, since a rule may name a handle that the call changes.
absl::InlinedVector<NewTrait, 4> NewTraits(const OperationSpec& operation,
                                           const RuleInputs& inputs);

struct FixedField {
  int field;
  uint64_t value;
};

struct FunctionSpec {
  const char* name;                    // The C function's, or without one the operation's.
  size_t operation;                    // In Operations().
  std::span<const uint8_t> arguments;  // The field of each C parameter.
  std::span<const FixedField> fixed;
};

extern const LibrarySpec kRuntimeLibrary;
extern const LibrarySpec kBlasLibrary;
extern const LibrarySpec kDnnLibrary;
extern const LibrarySpec kDriverLibrary;
extern const LibrarySpec kNvrtcLibrary;

// The runtime and the driver number their statuses alike.
inline bool HasCudaStatuses(const LibrarySpec& library) {
  return &library == &kRuntimeLibrary || &library == &kDriverLibrary;
}

std::span<const OperationSpec> Operations();
std::span<const FunctionSpec> Functions();

// Null if no operation has that id.
const OperationSpec* FindOperation(uint32_t id);

// As in "stream", for messages.
const char* HandleKindName(int kind);

// Whether `id` is null, one of CUDA's predefined streams or a primary context.
inline bool IsPredefinedHandle(int kind, uint64_t id) {
  return id == 0 || (kind == kStreamKind && id <= kPerThreadStream) ||
         (kind == kContextKind && IsPrimaryContext(id));
}

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_SPEC_H_
