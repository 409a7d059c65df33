// The Run and Transfer streams, message by message.

#include <atomic>
#include <csignal>
#include <set>
#include <string>
#include <thread>

#include "tests/faults/faults.h"
#include "tests/support/protocol_fixture.h"

namespace gpuwire::test {
namespace {

using absl::StrCat;
using testing::AllOf;
using testing::HasSubstr;

class HelloTest : public ProtocolTest {
 protected:
  Answer Greet(uint32_t min_version, uint32_t max_version, const std::string& resume = "") const {
    v1::RunRequest request;
    v1::Hello& hello = *request.mutable_hello();
    hello.set_min_version(min_version);
    hello.set_max_version(max_version);
    hello.set_resume(resume);
    hello.add_features(v1::FEATURE_RESUMPTION);
    hello.add_features(static_cast<v1::Feature>(99));
    return Ask(server_.address(), SessionMethod("Run"), request.SerializeAsString());
  }
};

TEST_F(HelloTest, AgreesOnTheHighestCommonVersionAndKnownFeatures) {
  const v1::Welcome welcome = Parse<v1::RunResponse>(Greet(1, 9).response).welcome();
  EXPECT_EQ(welcome.version(), 1U);
  EXPECT_EQ(welcome.backend(), Backend());
  EXPECT_THAT(welcome.features(), testing::ElementsAre(v1::FEATURE_RESUMPTION));
  EXPECT_GE(welcome.limits().chunk_bytes(), 256 * kKiB);
}

TEST_F(HelloTest, VersionMismatchNamesBothRanges) {
  const Answer answer = Greet(7, 9);
  EXPECT_EQ(answer.code, grpc::FAILED_PRECONDITION);
  EXPECT_THAT(answer.error, AllOf(HasSubstr("7"), HasSubstr("9"), HasSubstr("1")));
}

TEST_F(HelloTest, MustComeFirstAndResumesOnlyAnOpenSession) {
  EXPECT_EQ(Greet(1, 1, "some token").code, grpc::NOT_FOUND);
  for (const char* first : {"", "\xff\xff\xff"}) {
    EXPECT_EQ(Ask(server_.address(), SessionMethod("Run"), first).code, grpc::INVALID_ARGUMENT);
  }
}

class CallStreamTest : public ProtocolTest {
 protected:
  static constexpr uint64_t kBlas = 3;

  CallStreamTest() {
    session_.Ok("BlasCreate", StrCat("handle: ", kBlas));
    session_.Ok("CopyToDevice", StrCat("dst: ", x_, " count: 4 src: ", FloatBytes({1})));
  }

  v1::Call Scal(float alpha, v1::Delivery delivery = v1::DELIVERY_PIPELINED) const {
    return session_.NewScal(kBlas, x_, alpha, delivery);
  }

  v1::Call Upload(uint64_t size, v1::Delivery delivery) const {
    const std::string bytes(size, 'x');
    return session_.NewCall("CopyToDevice",
                            StrCat("dst: ", x_, " count: ", size, " src: '", bytes, "'"), delivery);
  }

  uint64_t SendChunked(const char* operation, const std::string& request,
                       v1::Delivery delivery = v1::DELIVERY_WAITING, uint64_t eager_bytes = 0) {
    v1::Call call = session_.NewCall(operation, request, delivery);
    call.set_chunked(true);
    call.set_eager_bytes(eager_bytes);
    return session_.Send(call);
  }

  Rpc NewTransfer() const {
    return {server_.address(), SessionMethod("Transfer"), session_.welcome().token()};
  }

  static void SendChunk(Rpc& transfer, uint64_t call, uint64_t offset, const std::string& data) {
    v1::TransferRequest chunk;
    chunk.set_call(call);
    chunk.set_offset(offset);
    chunk.set_data(data);
    transfer.Write(chunk.SerializeAsString());
  }

  // Waits for the server to end the stream.
  grpc::Status End() {
    while (session_.Receive()) {
    }
    EXPECT_TRUE(Eventually([&] { return ServerInfo().sessions() == 0; }));
    return session_.stream().Finish();
  }

  RawSession session_ = NewSession();
  const uint64_t chunk_ = session_.limits().chunk_bytes();
  const uint64_t x_ = session_.Allocate(64 * chunk_);
};

TEST_F(CallStreamTest, RepeatedCallRunsOnceAndPipelinedCallsGetNoReply) {
  const uint64_t call = session_.Send(Scal(2));
  session_.SendAs(call, Scal(2));
  EXPECT_EQ(session_.Download(x_, 4), std::string("\0\0\0\x40", 4));
  EXPECT_GE(session_.acknowledged, call);
  EXPECT_FALSE(session_.replies.contains(call));
}

TEST_F(CallStreamTest, EqualRequestsAllRunWithTheirOwnScalars) {
  for (int i = 0; i < 3; ++i) {
    for (const float alpha : {8.F, 0.5F, 0.5F}) session_.Send(Scal(alpha));
  }
  EXPECT_EQ(session_.Download(x_, 4), std::string("\0\0\0\x41", 4));
}

TEST_F(CallStreamTest, EqualRequestIsCheckedAgainAfterItsHandleOrMemoryHasChanged) {
  const v1::Call memset =
      session_.NewCall("Memset", StrCat("dev_ptr: ", x_, " count: 4"), v1::DELIVERY_PIPELINED);
  const auto expect_upset = [&](const v1::Call& call, const char* operation,
                                const std::string& request) {
    session_.Send(call);
    session_.Send(call);
    session_.Ok(operation, request);
    session_.Send(call);
    const v1::Reply reply =
        session_.Await(session_.Send(session_.NewCall("DeviceSynchronize", "")));
    EXPECT_TRUE(reply.deferred()) << operation;
  };
  expect_upset(Scal(2), "BlasSetPointerMode", StrCat("handle: ", kBlas, " pointer_mode: 1"));
  session_.Ok("BlasSetPointerMode", StrCat("handle: ", kBlas));
  expect_upset(Scal(2), "BlasDestroy", StrCat("handle: ", kBlas));
  expect_upset(memset, "Free", StrCat("dev_ptr: ", x_));
}

TEST_F(CallStreamTest, GapInTheSequenceEndsTheSession) {
  session_.SendAs(session_.Send(Scal(2)) + 2, Scal(2));
  const grpc::Status status = End();
  EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(status.error_message(), HasSubstr("was due"));
}

TEST_F(CallStreamTest, MalformedBatchEndsTheSession) {
  session_.stream().Write("\x1a\x7f truncated");
  EXPECT_EQ(End().error_code(), grpc::INVALID_ARGUMENT);
}

TEST_F(CallStreamTest, UnknownOperationEndsTheSession) {
  v1::Call call = Scal(2, v1::DELIVERY_WAITING);
  call.set_operation(999'999);
  session_.Send(call);
  const grpc::Status status = End();
  EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(status.error_message(), HasSubstr("999999"));
}

TEST_F(CallStreamTest, OversizedRequestIsRefusedAndTheSessionGoesOn) {
  const v1::Reply reply = session_.Await(
      session_.Send(Upload(session_.limits().max_request_bytes() + 1, v1::DELIVERY_WAITING)));
  EXPECT_EQ(reply.status().code(), 1);
  EXPECT_THAT(reply.status().detail(), HasSubstr("bytes"));
  session_.Ok("DeviceSynchronize", "");
}

TEST_F(CallStreamTest, OversizedMessageEndsTheSession) {
  session_.stream().Write(std::string(64 * kMiB, 'x'));
  EXPECT_EQ(End().error_code(), grpc::RESOURCE_EXHAUSTED);
}

TEST_F(CallStreamTest, ClientThatIgnoresTheCallWindowIsHeldBack) {
  const Gate gate(server_);
  session_.Send(Scal(gate.block_call()));
  const uint64_t size = session_.limits().inline_bytes();
  const v1::Call call = Upload(size, v1::DELIVERY_PIPELINED);
  constexpr uint64_t kFlood = 256 * kMiB;
  std::atomic<uint64_t> sent = 0;
  std::thread flood([&] {
    for (; sent < kFlood; sent += size) session_.Send(call);
  });
  uint64_t seen = 0;
  do {
    seen = sent;
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  } while (sent > seen);
  EXPECT_LT(seen, kFlood / 2);
  gate.Release();
  flood.join();
  EXPECT_EQ(session_.Download(x_, 2), "xx");
}

TEST_F(CallStreamTest, DeadWorkerIsUnavailable) {
  const Gate gate(server_);
  session_.Send(Scal(gate.block_call()));
  kill(gate.AwaitVisitor().worker, SIGKILL);
  EXPECT_EQ(End().error_code(), grpc::UNAVAILABLE);
}

TEST_F(CallStreamTest, ReplyGivesExtents) {
  EXPECT_THAT(session_.Await(session_.Send(Scal(2, v1::DELIVERY_WAITING))).extents(),
              testing::ElementsAre(4));
}

TEST_F(CallStreamTest, DeferredFailureComesNoLaterThanItsAcknowledgement) {
  const uint64_t failed = session_.Send(Scal(faults::kFail));
  v1::Call next = Scal(2, v1::DELIVERY_WAITING);
  const uint64_t reporter = session_.Send(next);
  while (session_.acknowledged < failed) ASSERT_TRUE(session_.Receive());
  ASSERT_EQ(session_.failures.size(), 1U);
  EXPECT_EQ(session_.failures[0].call(), failed);
  EXPECT_EQ(session_.failures[0].status().code(), 13);

  const v1::Reply reply = session_.Await(reporter);
  EXPECT_TRUE(reply.deferred());
  next.set_failures_seen(reply.failures_seen());
  EXPECT_EQ(session_.Await(session_.Send(next)).status().code(), 0);
}

TEST_F(CallStreamTest, UploadTakesChunksInAnyOrderOnAnyStream) {
  const uint64_t call = SendChunked("CopyToDevice", StrCat("dst: ", x_, " count: ", chunk_ + 1));
  while (session_.upload_limits[call] <= chunk_) ASSERT_TRUE(session_.Receive());
  Rpc first = NewTransfer(), second = NewTransfer();
  SendChunk(first, call, chunk_, "b");
  SendChunk(second, call, 0, std::string(chunk_, 'a'));
  EXPECT_EQ(session_.Await(call).status().code(), 0);
  SendChunk(first, call, chunk_, "c");  // Too late, so dropped.
  EXPECT_EQ(session_.Download(x_ + chunk_ - 1, 2), "ab");
}

TEST_F(CallStreamTest, StreamedUploadOrdersLaterCallsOnlyOnceItHasReturned) {
  session_.Ok("Memset", StrCat("dev_ptr: ", x_, " value: 45 count: 2"));
  const uint64_t upload =
      SendChunked("CopyToDevice", StrCat("dst: ", x_, " count: 2"), v1::DELIVERY_STREAMED, 2);
  v1::Call read = session_.NewCall("CopyFromDevice", StrCat("src: ", x_, " count: 2"));
  read.set_thread(2);
  const auto result = [&](uint64_t call) {
    return BytesFields(session_.Await(call).response(), 2);
  };
  EXPECT_THAT(result(session_.Send(read)), testing::ElementsAre("--"));

  v1::Call notice;
  notice.set_thread(1);
  notice.set_delivery(v1::DELIVERY_PIPELINED);
  notice.set_returned(upload);
  session_.Send(notice);
  const uint64_t later = session_.Send(read);
  Rpc transfer = NewTransfer();
  SendChunk(transfer, upload, 0, "ok");
  EXPECT_THAT(result(later), testing::ElementsAre("ok"));
}

TEST_F(CallStreamTest, AMirrorMustBePinnedOrManagedMemory) {
  const uint64_t mirror = NumberField(session_.Ok("HostAlloc", "size: 8"), 2);
  v1::Call call = session_.NewCall("CopyToDevice", StrCat("dst: ", x_, " count: 8"));
  for (const uint64_t address : {mirror, mirror + 1, x_, uint64_t{4096}}) {
    call.set_mirror(address);
    EXPECT_EQ(session_.Await(session_.Send(call)).status().code(), address == mirror ? 0 : 1);
  }
  EXPECT_EQ(session_.Code("StreamStop", ""), 1);
}

TEST_F(CallStreamTest, ACallWaitsForItsDifferencesAndThoseOutsideSharedMemoryAreDropped) {
  const uint64_t mirror = NumberField(session_.Ok("HostAlloc", "size: 2"), 2);
  session_.Ok("ShareMemory", StrCat("dev_ptr: ", mirror));
  session_.Ok("Memset", StrCat("dev_ptr: ", x_, " value: 45 count: 2"));
  v1::Call read = session_.NewCall("CopyFromDevice", StrCat("src: ", mirror, " count: 2"));
  read.set_differences(4);
  const uint64_t call = session_.Send(read);
  Rpc transfer = NewTransfer();
  for (const uint64_t address : {x_, mirror + 1, uint64_t{4096}, mirror}) {
    v1::TransferRequest request;
    request.mutable_patch()->set_offset(address);
    request.mutable_patch()->set_data("ok");
    transfer.Write(request.SerializeAsString());
  }
  EXPECT_THAT(BytesFields(session_.Await(call).response(), 2), testing::ElementsAre("ok"));
  EXPECT_EQ(session_.Download(x_, 2), "--");
}

TEST_F(CallStreamTest, APatchForNoUploadEndsTheSession) {
  v1::TransferRequest request;
  request.mutable_patch()->set_stop(7);
  Rpc transfer = NewTransfer();
  transfer.Write(request.SerializeAsString());
  EXPECT_EQ(End().error_code(), grpc::INVALID_ARGUMENT);
}

TEST_F(CallStreamTest, ChunkOfTheWrongSizeEndsTheSession) {
  const uint64_t call = SendChunked("CopyToDevice", StrCat("dst: ", x_, " count: 2"));
  while (session_.upload_limits[call] == 0) ASSERT_TRUE(session_.Receive());
  Rpc transfer = NewTransfer();
  SendChunk(transfer, call, 0, "too long");
  EXPECT_EQ(End().error_code(), grpc::INVALID_ARGUMENT);
}

TEST_F(CallStreamTest, ChunkWithoutCreditEndsTheSession) {
  const uint64_t call = SendChunked("CopyToDevice", StrCat("dst: ", x_, " count: ", 64 * chunk_));
  while (session_.upload_limits[call] == 0) ASSERT_TRUE(session_.Receive());
  ASSERT_LT(session_.upload_limits[call], 63 * chunk_);
  Rpc transfer = NewTransfer();
  SendChunk(transfer, call, 63 * chunk_, std::string(chunk_, 'a'));
  EXPECT_EQ(End().error_code(), grpc::INVALID_ARGUMENT);
}

TEST_F(CallStreamTest, DownloadRunsSixteenChunksAheadOfItsCredit) {
  Rpc transfer = NewTransfer();
  const uint64_t call = SendChunked("CopyFromDevice", StrCat("src: ", x_, " count: ", 20 * chunk_));
  std::set<uint64_t> offsets;
  const auto read_until = [&](size_t chunks) {
    while (offsets.size() < chunks) {
      const auto chunk = Parse<v1::TransferResponse>(transfer.Read().value_or(""));
      ASSERT_EQ(chunk.call(), call);
      EXPECT_EQ(chunk.data().size(), chunk_);
      EXPECT_TRUE(offsets.insert(chunk.offset()).second);
    }
  };
  read_until(16);
  v1::Call other = session_.NewCall("MemGetInfo", "");
  other.set_thread(2);
  for (int i = 0; i < 50; ++i) session_.Await(session_.Send(other));
  EXPECT_FALSE(session_.replies.contains(call));

  SendChunk(transfer, call, 16 * chunk_, "");
  read_until(20);
  EXPECT_EQ(session_.Await(call).status().code(), 0);
}

TEST_F(CallStreamTest, TransferNeedsItsSessionsToken) {
  EXPECT_EQ(Ask(server_.address(), SessionMethod("Transfer"), "", "unknown").code, grpc::NOT_FOUND);
}

}  // namespace
}  // namespace gpuwire::test
