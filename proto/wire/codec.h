// Reads and writes operations' messages in protobuf's wire format, by their FieldSpecs. Numbers are
// slots (see c_function.h). Any bytes are safe to read. What is written is canonical if the caller
// goes in field order: zeros are left out and arrays are packed.

#ifndef GPUWIRE_PROTO_WIRE_CODEC_H_
#define GPUWIRE_PROTO_WIRE_CODEC_H_

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "proto/wire/spec.h"

namespace gpuwire::wire {

// One field of a message. A Scalar has its device address in `number` or its value in `bytes`.
struct Value {
  // Tells an empty message from one that was left out.
  bool present() const { return bytes.data() != nullptr; }

  uint64_t number = 0;
  std::string_view bytes = {};  // Points into the message.
};

// Fills values[i] for fields[i], skipping unknown fields. False if the message is malformed.
bool DecodeFields(std::string_view message, std::span<const FieldSpec> fields, Value* values);

// Visits each occurrence of a length-delimited field.
void ForEachEntry(std::string_view message, int number,
                  absl::FunctionRef<void(std::string_view)> visit);

void AppendNumber(std::string& message, int number, Type type, uint64_t slot);
void AppendBytes(std::string& message, int number, std::string_view bytes);
void AppendScalar(std::string& message, int number, const Value& scalar);
// Appends a field of `size` bytes, and gives their place for the caller to fill.
char* AppendSpace(std::string& message, int number, size_t size);

// Between a slot and a number in host memory, which need not be aligned.
uint64_t LoadNumber(Type type, const void* from);
void StoreNumber(Type type, uint64_t slot, void* to);

// Between a packed field and a C array. UnpackArray gives the number of elements, or nothing if
// they are malformed or more than `capacity`.
void AppendArray(std::string& message, int number, Type type, const void* array, size_t count);
std::optional<size_t> UnpackArray(std::string_view packed, Type type, void* array, size_t capacity);

// Between a message and a C struct. Members that the message lacks become zero.
std::string EncodeStruct(const StructSpec& spec, const void* from);
bool DecodeStruct(const StructSpec& spec, std::string_view message, void* to);

// A TransferRequest or TransferResponse.
struct Chunk {
  uint64_t call = 0;
  uint64_t offset = 0;
  std::string_view data = {};
};

// The message up to its `size` bytes of data.
std::string EncodeChunkHeader(uint64_t call, uint64_t offset, size_t size);
std::optional<Chunk> DecodeChunk(std::string_view message);

struct ChunkHeader {
  uint64_t call = 0;
  uint64_t offset = 0;
  uint64_t size = 0;
};

// For a message in parts, as EncodeChunkHeader frames it: leaves only the data in them.
std::optional<ChunkHeader> TakeChunkHeader(std::span<std::string_view> parts);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_CODEC_H_
