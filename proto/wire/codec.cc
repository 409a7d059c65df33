#include "proto/wire/codec.h"

#include <algorithm>
#include <cstring>

namespace gpuwire::wire {
namespace {

enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

constexpr FieldSpec kScalarFields[] = {{"value", 1, Type::kBytes, Role::kUpload},
                                       {"device_address", 2, Type::kUint64, Role::kNumber}};
constexpr FieldSpec kChunkFields[] = {{"call", 1, Type::kUint64, Role::kNumber},
                                      {"offset", 2, Type::kUint64, Role::kNumber},
                                      {"data", 3, Type::kBytes, Role::kUpload}};

WireType WireTypeOf(Type type, bool repeated = false) {
  if (repeated || type == Type::kBytes || type == Type::kMessage) return kDelimited;
  if (type == Type::kFloat) return kFixed32;
  return type == Type::kDouble ? kFixed64 : kVarint;
}

uint64_t FromWire(Type type, uint64_t raw) {
  switch (type) {
    case Type::kInt32:
      return static_cast<int32_t>(raw);
    case Type::kUint32:
      return static_cast<uint32_t>(raw);
    case Type::kSint64:
      return (raw >> 1) ^ (0 - (raw & 1));
    case Type::kBool:
      return raw != 0 ? 1 : 0;
    default:
      return raw;
  }
}

void AppendVarint(std::string& message, uint64_t value) {
  for (; value >= 0x80; value >>= 7) message += static_cast<char>(value | 0x80);
  message += static_cast<char>(value);
}

void AppendTag(std::string& message, int number, WireType wire_type) {
  AppendVarint(message, (static_cast<uint64_t>(number) << 3) | wire_type);
}

void AppendUntagged(std::string& message, Type type, uint64_t slot) {
  if (WireTypeOf(type) != kVarint) {
    message.append(reinterpret_cast<const char*>(&slot), SizeOf(type));
  } else if (type == Type::kSint64) {
    AppendVarint(message, (slot << 1) ^ (0 - (slot >> 63)));
  } else {
    AppendVarint(message, FromWire(type, slot));
  }
}

// Protobuf's CodedInputStream would do, but it triples the time that a request takes to decode.
class Reader {
 public:
  explicit Reader(std::string_view message) : rest_(message) {}

  bool done() const { return rest_.empty(); }

  // Calls visit(number, wire type, raw value) for each field, while it returns true.
  template <typename Visitor>
  bool ForEachField(Visitor visit) {
    while (!done()) {
      uint64_t tag = 0;
      Value value;
      if (!ReadVarint(tag) || tag < 8 || tag > UINT32_MAX || !Read(tag & 7, value) ||
          !visit(static_cast<int>(tag >> 3), tag & 7, value)) {
        return false;
      }
    }
    return true;
  }

  [[gnu::always_inline]] bool Read(uint32_t wire_type, Value& value) {
    if (wire_type == kVarint) return ReadVarint(value.number);
    uint64_t size = wire_type == kFixed32 ? 4 : 8;
    const bool fixed = wire_type == kFixed32 || wire_type == kFixed64;
    if (!(fixed || (wire_type == kDelimited && ReadVarint(size))) || size > rest_.size()) {
      return false;
    }
    if (fixed) {
      std::memcpy(&value.number, rest_.data(), size);
    } else {
      value.bytes = rest_.substr(0, size);
    }
    rest_.remove_prefix(size);
    return true;
  }

 private:
  [[gnu::always_inline]] bool ReadVarint(uint64_t& value) {
    value = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return true;
    }
    return false;
  }

  std::string_view rest_;
};

}  // namespace

bool DecodeFields(std::string_view message, std::span<const FieldSpec> fields, Value* values) {
  auto field = fields.begin();
  return Reader(message).ForEachField([&](int number, uint32_t wire_type, const Value& raw) {
    // Fields nearly always come in order, so the search goes on from the last one.
    if (field == fields.end() || field->number > number) field = fields.begin();
    while (field != fields.end() && field->number < number) ++field;
    if (field == fields.end() || field->number != number) return true;
    const bool repeated = field->role == Role::kHostIn || field->role == Role::kHostOut;
    if (wire_type != WireTypeOf(field->type, repeated)) return false;
    Value& value = values[field - fields.begin()];
    value = {.number = FromWire(field->type, raw.number), .bytes = raw.bytes};
    if (field->role != Role::kScalar) return true;
    Value parts[2];
    const bool ok = DecodeFields(raw.bytes, kScalarFields, parts);
    value = {.number = parts[1].number, .bytes = parts[0].bytes};
    return ok;
  });
}

void ForEachEntry(std::string_view message, int number,
                  absl::FunctionRef<void(std::string_view)> visit) {
  Reader(message).ForEachField([&](int found, uint32_t wire_type, const Value& value) {
    if (found == number && wire_type == kDelimited) visit(value.bytes);
    return true;
  });
}

void AppendNumber(std::string& message, int number, Type type, uint64_t slot) {
  if (slot == 0) return;
  AppendTag(message, number, WireTypeOf(type));
  AppendUntagged(message, type, slot);
}

char* AppendSpace(std::string& message, int number, size_t size) {
  AppendTag(message, number, kDelimited);
  AppendVarint(message, size);
  message.resize(message.size() + size);
  return message.data() + message.size() - size;
}

void AppendBytes(std::string& message, int number, std::string_view bytes) {
  std::ranges::copy(bytes, AppendSpace(message, number, bytes.size()));
}

void AppendScalar(std::string& message, int number, const Value& scalar) {
  std::string inner;
  if (!scalar.bytes.empty()) AppendBytes(inner, kScalarFields[0].number, scalar.bytes);
  AppendNumber(inner, kScalarFields[1].number, Type::kUint64, scalar.number);
  if (!inner.empty()) AppendBytes(message, number, inner);
}

uint64_t LoadNumber(Type type, const void* from) {
  uint64_t slot = 0;
  std::memcpy(&slot, from, SizeOf(type));
  return type == Type::kInt32 ? FromWire(type, slot) : slot;
}

void StoreNumber(Type type, uint64_t slot, void* to) { std::memcpy(to, &slot, SizeOf(type)); }

void AppendArray(std::string& message, int number, Type type, const void* array, size_t count) {
  std::string packed;
  for (size_t i = 0; i < count; ++i) {
    const char* element = static_cast<const char*>(array) + (i * SizeOf(type));
    AppendUntagged(packed, type, LoadNumber(type, element));
  }
  if (count != 0) AppendBytes(message, number, packed);
}

std::optional<size_t> UnpackArray(std::string_view packed, Type type, void* array,
                                  size_t capacity) {
  size_t count = 0;
  for (Reader reader(packed); !reader.done(); ++count) {
    Value raw;
    if (count == capacity || !reader.Read(WireTypeOf(type), raw)) return std::nullopt;
    StoreNumber(type, FromWire(type, raw.number),
                static_cast<char*>(array) + (count * SizeOf(type)));
  }
  return count;
}

std::string EncodeStruct(const StructSpec& spec, const void* from) {
  std::string message;
  for (const MemberSpec& member : spec.members) {
    const char* place = static_cast<const char*>(from) + member.offset;
    if (member.size == 0) continue;
    if (member.nested != nullptr) {
      AppendBytes(message, member.number, EncodeStruct(*member.nested, place));
    } else if (member.type == Type::kBytes) {
      AppendBytes(message, member.number, {place, member.size});
    } else if (member.repeated) {
      AppendArray(message, member.number, member.type, place, member.size / SizeOf(member.type));
    } else {
      AppendNumber(message, member.number, member.type, LoadNumber(member.type, place));
    }
  }
  return message;
}

bool DecodeStruct(const StructSpec& spec, std::string_view message, void* to) {
  std::memset(to, 0, spec.size);
  return Reader(message).ForEachField([&](int number, uint32_t wire_type, const Value& raw) {
    const auto member = std::ranges::find(spec.members, number, &MemberSpec::number);
    if (member == spec.members.end() || member->size == 0) return true;
    if (wire_type != WireTypeOf(member->type, member->repeated)) return false;
    char* place = static_cast<char*>(to) + member->offset;
    if (member->nested != nullptr) return DecodeStruct(*member->nested, raw.bytes, place);
    if (member->repeated) {
      return UnpackArray(raw.bytes, member->type, place, member->size / SizeOf(member->type))
          .has_value();
    }
    if (member->type == Type::kBytes) {
      raw.bytes.copy(place, member->size);
    } else {
      StoreNumber(member->type, FromWire(member->type, raw.number), place);
    }
    return true;
  });
}

std::string EncodeChunkHeader(uint64_t call, uint64_t offset, size_t size) {
  std::string header;
  AppendNumber(header, kChunkFields[0].number, Type::kUint64, call);
  AppendNumber(header, kChunkFields[1].number, Type::kUint64, offset);
  if (size != 0) {
    AppendTag(header, kChunkFields[2].number, kDelimited);
    AppendVarint(header, size);
  }
  return header;
}

std::optional<Chunk> DecodeChunk(std::string_view message) {
  Value values[3];
  if (!DecodeFields(message, kChunkFields, values)) return std::nullopt;
  return Chunk{.call = values[0].number, .offset = values[1].number, .data = values[2].bytes};
}

}  // namespace gpuwire::wire
