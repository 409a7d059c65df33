// Protobuf's own dynamic messages are the oracle.

#include "proto/wire/codec.h"

#include <gtest/gtest.h>

#include <memory>
#include <random>
#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "google/protobuf/descriptor.pb.h"
#include "google/protobuf/descriptor_database.h"
#include "google/protobuf/dynamic_message.h"
#include "google/protobuf/text_format.h"
#include "proto/wire/c_function.h"
#include "proto/wire/descriptors.h"

namespace gpuwire::wire {
namespace {

namespace pb = google::protobuf;

class Codec : public testing::Test {
 protected:
  Codec() : pool_(&files_) {
    pb::FileDescriptorProto file;
    pb::FileDescriptorProto::descriptor()->file()->CopyTo(&file);
    files_.Add(file);
    for (const ProtoFile& proto : ProtoFiles()) {
      EXPECT_TRUE(file.ParseFromString(proto.descriptor));
      files_.Add(file);
    }
  }

  std::unique_ptr<pb::Message> New(const std::string& name) {
    const pb::Descriptor* type = pool_.FindMessageTypeByName("gpuwire.v1." + name);
    return std::unique_ptr<pb::Message>(factory_.GetPrototype(type)->New());
  }

  std::string FromText(const std::string& name, const std::string& text) {
    const auto message = New(name);
    EXPECT_TRUE(pb::TextFormat::ParseFromString(text, message.get()));
    return message->SerializeAsString();
  }

 private:
  pb::SimpleDescriptorDatabase files_;
  pb::DescriptorPool pool_;
  pb::DynamicMessageFactory factory_;
};

bool IsArray(const FieldSpec& field) {
  return field.role == Role::kHostIn || field.role == Role::kUsesMany;
}

uint64_t RandomSlot(Type type, std::mt19937_64& random) {
  const uint64_t bits = random() % 4 == 0 ? 0 : random() >> (random() % 64);
  const uint64_t slot = random() % 2 == 0 ? bits : 0 - bits;
  return type == Type::kBool ? slot & 1 : LoadNumber(type, &slot);
}

TEST_F(Codec, EveryRequestIsWhatProtobufWouldWrite) {
  std::mt19937_64 random(1);
  for (const OperationSpec& operation : Operations()) {
    for (int round = 0; round < 20; ++round) {
      std::string message;
      Value written[kMaxFields];
      std::string structs[kMaxFields];
      for (size_t i = 0; i < operation.request_fields; ++i) {
        const FieldSpec& field = operation.fields[i];
        const int32_t array[] = {static_cast<int32_t>(random()), 0, -1, 1, 0, 0};
        if (IsArray(field)) {
          AppendArray(message, field.number, field.type, array, random() % 4);
        } else if (field.role == Role::kScalar) {
          written[i] = round % 2 == 0 ? Value{.number = random()} : Value{.bytes = "abcd"};
          AppendScalar(message, field.number, written[i]);
        } else if (field.c_struct != nullptr) {
          std::vector<char> bytes(field.c_struct->size);
          for (char& byte : bytes) byte = static_cast<char>(random() % 64);  // No float is a NaN.
          structs[i] = EncodeStruct(*field.c_struct, bytes.data());
          AppendBytes(message, field.number, written[i].bytes = structs[i]);
        } else if (field.type == Type::kBytes) {
          AppendBytes(message, field.number, written[i].bytes = "bytes");
        } else {
          written[i].number = RandomSlot(field.type, random);
          AppendNumber(message, field.number, field.type, written[i].number);
        }
      }
      const auto oracle = New(std::string(operation.name) + "Request");
      ASSERT_TRUE(oracle->ParseFromString(message)) << operation.name;
      oracle->DiscardUnknownFields();
      ASSERT_EQ(oracle->SerializeAsString(), message) << operation.name;

      Value read[kMaxFields];
      ASSERT_TRUE(DecodeFields(message, operation.request(), read));
      for (size_t i = 0; i < operation.request_fields; ++i) {
        if (IsArray(operation.fields[i])) continue;
        ASSERT_EQ(read[i].number, written[i].number) << operation.name << " " << i;
        ASSERT_EQ(read[i].bytes, written[i].bytes) << operation.name << " " << i;
      }
    }
  }
}

TEST_F(Codec, ReadsNegativeNumbersAndSkipsUnknownFields) {
  const OperationSpec& axpy = *FindOperation(1100);
  std::string message = FromText("AxpyRequest", "n: 5 incx: -3");
  AppendBytes(message, 99, "from a newer client");
  Value values[kMaxFields];
  ASSERT_TRUE(DecodeFields(message, axpy.request(), values));
  EXPECT_EQ(values[axpy.Find("n")].number, 5);
  EXPECT_EQ(values[axpy.Find("incx")].number, ToSlot(-3));
}

TEST_F(Codec, RefusesCutMessagesAndWrongTypes) {
  const OperationSpec& axpy = *FindOperation(1100);
  const std::string message = FromText("AxpyRequest", "alpha { value: 'abcd' }");
  Value values[kMaxFields];
  for (size_t size = 1; size < message.size(); ++size) {
    EXPECT_FALSE(DecodeFields(message.substr(0, size), axpy.request(), values)) << size;
  }
  std::string text_for_number;
  AppendBytes(text_for_number, axpy.fields[axpy.Find("n")].number, "5");
  EXPECT_FALSE(DecodeFields(text_for_number, axpy.request(), values));
}

TEST_F(Codec, AnArrayNeverOverrunsItsRoom) {
  int32_t array[3] = {0, 0, 42};
  EXPECT_EQ(UnpackArray("\x01\x02", Type::kInt32, array, 2), 2);
  EXPECT_EQ(UnpackArray("\x01\x02\x03", Type::kInt32, array, 2), std::nullopt);
  EXPECT_EQ(array[2], 42);
}

TEST_F(Codec, AChunkIsATransferRequest) {
  const std::string message = FromText("TransferRequest", "call: 7 offset: 1048576 data: 'xyz'");
  EXPECT_EQ(EncodeChunkHeader(7, 1048576, 3) + "xyz", message);
  const Chunk chunk = DecodeChunk(message).value_or(Chunk{});
  EXPECT_EQ(chunk.call, 7);
  EXPECT_EQ(chunk.offset, 1048576);
  EXPECT_EQ(chunk.data, "xyz");
}

TEST(ChunkHeader, ComesOffAMessageThatIsCutAnywhere) {
  const std::string data(300, 'x');
  const std::string message = EncodeChunkHeader(UINT64_MAX, uint64_t{5} << 32, data.size()) + data;
  for (size_t cut = 0; cut < 40; ++cut) {
    const std::string_view whole = message;
    std::string_view parts[] = {whole.substr(0, cut), whole.substr(cut)};
    const ChunkHeader header = TakeChunkHeader(parts).value_or(ChunkHeader());
    EXPECT_TRUE(header.call == UINT64_MAX && header.offset == uint64_t{5} << 32 &&
                header.size == 300);
    EXPECT_EQ(std::string(parts[0]).append(parts[1]), data);
    std::string_view truncated[] = {whole.substr(0, cut)};
    EXPECT_FALSE(TakeChunkHeader(truncated));
  }
}

}  // namespace
}  // namespace gpuwire::wire
