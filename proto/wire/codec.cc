#include "proto/wire/codec.h"

#include <algorithm>
#include <cstring>

namespace gpuwire::wire {
namespace {

constexpr int kScalarValue = 1;
constexpr int kScalarAddress = 2;
constexpr FieldSpec kChunkFields[] = {{"call", 1, Type::kUint64, Role::kNumber},
                                      {"offset", 2, Type::kUint64, Role::kNumber},
                                      {"data", 3, Type::kBytes, Role::kUpload}};

[[gnu::always_inline]] inline uint64_t FromWire(Type type, uint64_t raw) {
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

// A tag and a number, gathered so that the message grows once.
class Writer {
 public:
  Writer& Varint(uint64_t value) {
    for (; value >= 0x80; value >>= 7) *end_++ = static_cast<char>(value | 0x80);
    *end_++ = static_cast<char>(value);
    return *this;
  }

  Writer& Tag(int number, WireType wire_type) {
    return Varint((static_cast<uint64_t>(number) << 3) | wire_type);
  }

  Writer& Number(Type type, uint64_t slot) {
    if (type == Type::kSint64) return Varint((slot << 1) ^ (0 - (slot >> 63)));
    if (WireTypeOf(type) == kVarint) return Varint(FromWire(type, slot));
    StoreNumber(type, slot, end_);
    end_ += SizeOf(type);
    return *this;
  }

  void AppendTo(std::string& message) const { message.append(bytes_, end_ - bytes_); }

 private:
  char bytes_[20];
  char* end_ = bytes_;
};

// Protobuf's CodedInputStream would do, but it triples the time that a request takes to decode.
class Reader {
 public:
  explicit Reader(std::string_view message) : next_(message.data()), end_(next_ + message.size()) {}

  bool done() const { return next_ == end_; }
  size_t remaining() const { return end_ - next_; }

  // Calls visit(number, wire type, raw value) for each field, while it returns true.
  template <typename Visitor>
  [[gnu::always_inline]] bool ForEachField(Visitor visit) {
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
    if (!(fixed || (wire_type == kDelimited && ReadVarint(size))) ||
        size > static_cast<uint64_t>(end_ - next_)) {
      return false;
    }
    if (fixed) {
      value.number = LoadNumber(wire_type == kFixed32 ? Type::kFloat : Type::kDouble, next_);
    } else {
      value.bytes = {next_, size};
    }
    next_ += size;
    return true;
  }

 private:
  [[gnu::always_inline]] bool ReadVarint(uint64_t& value) {
    if (done()) return false;
    value = static_cast<uint8_t>(*next_++);
    // Each further byte also cancels the continuation bit of the one before it.
    for (int shift = 7; next_[-1] & 0x80; shift += 7) {
      if (done() || shift > 63) return false;
      value += (uint64_t{static_cast<uint8_t>(*next_++)} - 1) << shift;
    }
    return true;
  }

  const char* next_;
  const char* end_;
};

bool DecodeScalar(std::string_view message, Value& scalar) {
  return Reader(message).ForEachField([&](int number, uint32_t wire_type, const Value& raw) {
    if (number == kScalarValue) scalar.bytes = raw.bytes;
    if (number == kScalarAddress) scalar.number = raw.number;
    return number > kScalarAddress || wire_type == (number == kScalarValue ? kDelimited : kVarint);
  });
}

}  // namespace

bool DecodeFields(std::string_view message, std::span<const FieldSpec> fields, Value* values) {
  auto field = fields.begin();
  return Reader(message).ForEachField([&](int number, uint32_t wire_type, const Value& raw) {
    // Fields nearly always come in order, so the search goes on from the last one.
    if (field == fields.end() || field->number > number) field = fields.begin();
    while (field != fields.end() && field->number < number) ++field;
    if (field == fields.end() || field->number != number) return true;
    if (wire_type != field->wire_type) return false;
    Value& value = values[field - fields.begin()];
    if (wire_type != kDelimited) {
      value.number = FromWire(field->type, raw.number);
    } else if (field->role != Role::kScalar) {
      value.bytes = raw.bytes;
    } else {
      return DecodeScalar(raw.bytes, value);
    }
    return true;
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
  if (slot != 0) Writer().Tag(number, WireTypeOf(type)).Number(type, slot).AppendTo(message);
}

char* AppendSpace(std::string& message, int number, size_t size) {
  Writer().Tag(number, kDelimited).Varint(size).AppendTo(message);
  message.resize(message.size() + size);
  return message.data() + message.size() - size;
}

void AppendBytes(std::string& message, int number, std::string_view bytes) {
  Writer().Tag(number, kDelimited).Varint(bytes.size()).AppendTo(message);
  message.append(bytes);
}

void AppendScalar(std::string& message, int number, const Value& scalar) {
  std::string inner;
  if (!scalar.bytes.empty()) AppendBytes(inner, kScalarValue, scalar.bytes);
  AppendNumber(inner, kScalarAddress, Type::kUint64, scalar.number);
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
    Writer().Number(type, LoadNumber(type, element)).AppendTo(packed);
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
  if (size != 0) Writer().Tag(kChunkFields[2].number, kDelimited).Varint(size).AppendTo(header);
  return header;
}

std::optional<ChunkHeader> TakeChunkHeader(std::span<std::string_view> parts) {
  constexpr size_t kLongest = 33;
  std::string start;
  uint64_t total = 0;
  for (const std::string_view part : parts) {
    start += part.substr(0, kLongest - start.size());
    total += part.size();
  }
  ChunkHeader header;
  Reader reader(start);
  for (Value tag, value; header.size == 0;) {
    if (!reader.Read(kVarint, tag) || !reader.Read(kVarint, value)) return std::nullopt;
    const uint64_t number = tag.number >> 3;
    if (number < 1 || number > 3 || (tag.number & 7) != kChunkFields[number - 1].wire_type)
      return std::nullopt;
    (number == 1 ? header.call : number == 2 ? header.offset : header.size) = value.number;
  }
  size_t taken = start.size() - reader.remaining();
  if (header.size != total - taken) return std::nullopt;
  for (std::string_view& part : parts) {
    const size_t here = std::min(taken, part.size());
    part.remove_prefix(here);
    taken -= here;
  }
  return header;
}

std::optional<Chunk> DecodeChunk(std::string_view message) {
  Value values[3];
  if (!DecodeFields(message, kChunkFields, values)) return std::nullopt;
  return Chunk{.call = values[0].number, .offset = values[1].number, .data = values[2].bytes};
}

}  // namespace gpuwire::wire
