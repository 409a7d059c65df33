// Sessions that are nearly right: their batches and chunks have odd fields or damaged bytes.

#include <algorithm>
#include <chrono>
#include <random>
#include <string>
#include <thread>

#include "absl/strings/str_cat.h"
#include "tests/support/long_run.h"
#include "tests/support/protocol_fixture.h"

namespace gpuwire::test {
namespace {

using absl::StrCat;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

class StreamFuzzTest : public ProtocolTest {
 protected:
  static constexpr uint64_t kMemory = 2 * kMiB;

  uint64_t Pick(std::initializer_list<uint64_t> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  // Gives one of its numbers, or one of a message in it, an odd value.
  void Disturb(Message& message) {
    const FieldDescriptor* field = message.GetDescriptor()->field(
        static_cast<int>(random_() % message.GetDescriptor()->field_count()));
    const auto& access = *message.GetReflection();
    const uint64_t value = Pick({0, 1, 2, 3, random_() % 16, 128 * kKiB, kMiB, kMemory, device_,
                                 pinned_, pinned_ + kMemory - 1, uint64_t{1} << 63, UINT64_MAX});
    if (field->is_repeated()) {
      if (field->message_type() == nullptr || access.FieldSize(message, field) == 0) return;
      const int element = static_cast<int>(random_() % access.FieldSize(message, field));
      return Disturb(*access.MutableRepeatedMessage(&message, field, element));
    }
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_UINT64:
        return access.SetUInt64(&message, field, value);
      case FieldDescriptor::CPPTYPE_UINT32:
        return access.SetUInt32(&message, field, static_cast<uint32_t>(value));
      case FieldDescriptor::CPPTYPE_INT32:
        return access.SetInt32(&message, field, static_cast<int>(value));
      case FieldDescriptor::CPPTYPE_ENUM:
        return access.SetEnumValue(&message, field, static_cast<int>(value));
      case FieldDescriptor::CPPTYPE_BOOL:
        return access.SetBool(&message, field, value % 2 != 0);
      case FieldDescriptor::CPPTYPE_STRING:
        return access.SetString(&message, field, std::string(value % 4099, 'x'));
      default:
        return Disturb(*access.MutableMessage(&message, field));
    }
  }

  void Send(Rpc& stream, Message& message, bool damage) {
    while (damage && random_() % 3 == 0) Disturb(message);
    std::string bytes = message.SerializeAsString();
    if (damage && !bytes.empty() && random_() % 16 == 0) {
      const size_t at = random_() % std::min<size_t>(bytes.size(), 64);
      random_() % 2 == 0 ? bytes.resize(at) : void(bytes[at] = static_cast<char>(random_()));
    }
    stream.Write(bytes);
  }

  v1::Call NewCopy(const RawSession& session, uint64_t size, uint64_t sequence) {
    const bool up = random_() % 3 != 0;
    v1::Call call = session.NewCall(up ? "CopyToDevice" : "CopyFromDevice",
                                    StrCat(up ? "dst: " : "src: ", device_, " count: ", size));
    if (random_() % 4 == 0) {
      call.set_mirror(pinned_);
      call.set_stop(sequence);
    } else {
      call.set_chunked(true);
      call.set_eager_bytes(up ? size : 0);
    }
    return call;
  }

  void Exchange(RawSession& session, Rpc& chunks, uint64_t& sequence, bool in_chunks) {
    const uint64_t size = Pick({1, 4096, 128 * kKiB, 128 * kKiB + 1, 300 * kKiB});
    v1::RunRequest batch;
    batch.set_first_sequence(sequence + 1);
    *batch.add_calls() = session.NewCall("Memset", StrCat("dev_ptr: ", device_, " count: 4"),
                                         v1::DELIVERY_PIPELINED);
    sequence += 2;
    const v1::Call& copy = *batch.add_calls() = NewCopy(session, size, sequence);
    v1::TransferRequest chunk;
    if (copy.chunked()) {
      chunk.set_call(sequence);
      chunk.set_data(std::string(copy.eager_bytes(), 'c'));
    } else {
      chunk.mutable_patch()->set_stop(sequence);
      chunk.mutable_patch()->set_data(std::string(size, 'p'));
      chunk.set_resume(sequence);
    }
    Send(session.stream(), batch, !in_chunks);
    if (!copy.chunked()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
    Send(chunks, chunk, in_chunks);
  }

  void Fuzz(bool in_chunks) {
    if (OnGpu()) GTEST_SKIP() << "It needs many sessions, and their contexts take long.";
    RawSession bystander = NewSession();
    const LongRun run(40);
    int seed = 0;
    int refused = 0;
    for (; run.Wants(seed) && !HasFailure(); ++seed) {
      random_.seed(seed);
      RawSession session = NewSession();
      device_ = session.Allocate(kMemory);
      pinned_ = NumberField(session.Ok("HostAlloc", StrCat("size: ", kMemory)), 2);
      Rpc chunks(server_.address(), SessionMethod("Transfer"), session.welcome().token());
      for (uint64_t sequence = 2; sequence < 26;) Exchange(session, chunks, sequence, in_chunks);
      // No reply can be counted on, so the worker gets a moment.
      std::this_thread::sleep_for(std::chrono::milliseconds(15));
      const grpc::Status status = session.stream().Finish();
      refused += status.ok() ? 0 : 1;
      EXPECT_TRUE(status.ok() || status.error_message().starts_with("protocol error: "))
          << "seed " << seed << ": " << status.error_message();
    }
    EXPECT_GT(refused, 0);
    bystander.Ok("DeviceSynchronize", "");
    EXPECT_TRUE(Eventually([&] { return ServerInfo().sessions() == 1; }));
    RecordProperty("sessions", seed);
  }

  std::mt19937_64 random_{0};  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  uint64_t device_ = 0;
  uint64_t pinned_ = 0;
};

TEST_F(StreamFuzzTest, BatchesEndAtMostTheirOwnSession) { Fuzz(/*in_chunks=*/false); }

TEST_F(StreamFuzzTest, ChunksEndAtMostTheirOwnSession) { Fuzz(/*in_chunks=*/true); }

}  // namespace
}  // namespace gpuwire::test
