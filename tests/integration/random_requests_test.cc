// No request may crash or hang a worker.

#include <algorithm>
#include <array>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "google/protobuf/descriptor.pb.h"
#include "tests/support/long_run.h"
#include "tests/support/protocol_fixture.h"

namespace gpuwire::test {
namespace {

using absl::StrAppend;
using absl::StrCat;
using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;

// Extensions of a field's options, from options.proto.
constexpr int kUses = 74470, kCreates = 74471, kDestroys = 74472, kChanges = 74473;

class RandomRequestsTest : public ProtocolTest {
 protected:
  RandomRequestsTest() : ProtocolTest({"--session_memory_limit=64MiB"}) {}

  // Gives the call's status, or -1 if it was a protocol error, after which there is a new session.
  int Try(const std::string& operation, const std::string& request) {
    v1::Call call = session_->NewCall(operation, "");
    call.set_request(request);
    if (const auto reply = session_->TryAwait(session_->Send(call))) return reply->status().code();
    const grpc::Status status = session_->stream().Finish();
    EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT)
        << operation << " '" << absl::CHexEscape(request) << "': " << status.error_message();
    session_ = std::make_unique<RawSession>(server_.address(), api_);
    return -1;
  }

  std::string RandomBytes(size_t size) {
    std::string bytes(size, 0);
    for (char& byte : bytes) byte = static_cast<char>(random_() >> (random_() % 2 == 0 ? 24 : 27));
    return bytes;
  }

  // Mostly numbers that pass a function's checks, so that the odd one gets far.
  int64_t RandomNumber() {
    constexpr auto kOdd =
        std::to_array<int64_t>({-1, 3, 7, 9, 1000, 65536, 1 << 30, INT32_MAX, INT32_MIN,
                                int64_t{1} << 32, INT64_MAX, INT64_MIN});
    constexpr auto kPlain = std::to_array<int64_t>({0, 1, 1, 1, 2, 4});
    return random_() % 6 == 0 ? kOdd[random_() % kOdd.size()] : kPlain[random_() % kPlain.size()];
  }

  // Ids are 100 times the kind, plus 0 or 1.
  uint64_t RandomUnsigned(const FieldDescriptor& field) {
    const std::string options = field.options().SerializeAsString();
    uint64_t kind = std::max({NumberField(options, kUses), NumberField(options, kCreates),
                              NumberField(options, kDestroys)});
    for (const std::string& change : BytesFields(options, kChanges)) kind = NumberField(change, 1);
    if (random_() % 16 == 0) return RandomNumber();
    if (kind != 0) return 100 * kind + random_() % 2;
    const bool is_size = field.name() == "count" || absl::StrContains(field.name(), "size");
    return is_size ? RandomNumber() : memory_ + random_() % 8 * (kMemory / 8) + random_() % 16 / 15;
  }

  std::string RandomValue(const FieldDescriptor& field) {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return StrCat("{", RandomText(*field.message_type()), "}");
      case FieldDescriptor::CPPTYPE_STRING:
        if (field.type() == FieldDescriptor::TYPE_STRING) return StrCat("'", RandomNumber(), ":0'");
        return StrCat("'", absl::CEscape(RandomBytes(size_t{4} << random_() % 4 / 2)), "'");
      case FieldDescriptor::CPPTYPE_BOOL:
        return random_() % 4 == 0 ? "true" : "false";
      case FieldDescriptor::CPPTYPE_UINT64:
        return StrCat(RandomUnsigned(field));
      case FieldDescriptor::CPPTYPE_UINT32:
        return StrCat(static_cast<uint32_t>(RandomNumber()));
      case FieldDescriptor::CPPTYPE_INT64:
        return StrCat(RandomNumber());
      default:
        return StrCat(static_cast<int32_t>(RandomNumber()));
    }
  }

  std::string RandomText(const Descriptor& message) {
    std::string text;
    for (int i = 0; i < message.field_count(); ++i) {
      const FieldDescriptor& field = *message.field(i);
      const unsigned count = field.is_repeated() ? random_() % 6 : 1;
      for (unsigned n = 0; n < count; ++n)
        StrAppend(&text, field.name(), ": ", RandomValue(field), " ");
    }
    return text;
  }

  // Makes or repairs descriptors that fit one another. A handle that exists is left as it is.
  void Furnish() {
    for (const int i : {0, 1}) {
      const auto call = [&](const char* operation, const char* field, int kind, const char* rest) {
        session_->Code(operation, StrCat(field, ": ", 100 * kind + i, " ", rest));
      };
      call("BlasCreate", "handle", 3, "");
      call("DnnCreate", "handle", 4, "");
      call("SetTensor4dDescriptor", "tensor_desc", 5, "n: 2 c: 2 h: 4 w: 4");
      call("SetFilter4dDescriptor", "filter_desc", 6, "k: 2 c: 2 h: 1 w: 1");
    }
    session_->Code("Free", StrCat("dev_ptr: ", memory_));
    memory_ = session_->Allocate(kMemory);
  }

  void ReplaceIfFaulted() {
    const int code = session_->Code("DeviceSynchronize", "");
    if (code == 0) return;
    EXPECT_THAT(code, testing::AnyOf(700, 716));  // An illegal or a misaligned address.
    session_ = std::make_unique<RawSession>(server_.address(), api_);
    Furnish();
  }

  static constexpr uint64_t kMemory = 64 * kKiB;

  std::mt19937 random_{2024};  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  std::unique_ptr<RawSession> session_ = std::make_unique<RawSession>(server_.address(), api_);
  uint64_t memory_ = 0;
};

TEST_F(RandomRequestsTest, RandomBytesEndAtMostTheirOwnSession) {
  RawSession bystander = NewSession();
  ASSERT_GT(api_.operations().size(), 100U);
  for (const auto& [name, operation] : api_.operations()) {
    for (int i = 0; i < 40 && !HasFailure(); ++i) Try(name, RandomBytes(random_() % 24));
  }
  bystander.Ok("DeviceSynchronize", "");
}

TEST_F(RandomRequestsTest, WellFormedNonsenseGetsAStatus) {
  if (OnGpu()) GTEST_SKIP() << "On a GPU a kernel with a bad address poisons the session.";
  int succeeded = 0, failed = 0;
  const LongRun run(30);
  for (int round = 0; run.Wants(round) && !HasFailure(); ++round) {
    for (const auto& [name, operation] : api_.operations()) {
      // Otherwise most calls would find no handle.
      const bool destroys = absl::StrContains(name, "Destroy") || name == "Free" ||
                            name == "DeviceReset" || name.starts_with("PrimaryCtxRe");
      if (name.starts_with("StreamWaitValue")) continue;  // The stream would wait for ever.
      if (destroys && round % 5 != 4) continue;
      for (int i = 0; i < 6; ++i) {
        const std::string text = RandomText(*operation.request);
        const int code = Try(name, api_.Encode(name, text));
        ASSERT_GE(code, 0) << name << " " << text;
        ++(code == 0 ? succeeded : failed);
      }
      // A batch follows the random bytes in its tables, which faults the device as it should.
      if (name.ends_with("Batched") || name.ends_with("BatchedEx")) ReplaceIfFaulted();
    }
    Furnish();
  }
  EXPECT_GT(succeeded, 2000);
  EXPECT_GT(failed, 2000);
  session_->Ok("DeviceSynchronize", "");
}

}  // namespace
}  // namespace gpuwire::test
