// Resumption as a client sees it on the wire.

#include <memory>
#include <string>

#include "tests/support/protocol_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

class ReceiptsTest : public ProtocolTest {
 protected:
  ReceiptsTest() : ProtocolTest({"--grace_period=10m", "--heartbeat=10m"}) {
    stream_ = Open(Hello());
    token_ = Next().welcome().token();
    EXPECT_TRUE(Next().has_receipt());
  }

  static v1::RunRequest Hello() {
    v1::RunRequest request;
    request.mutable_hello()->set_min_version(1);
    request.mutable_hello()->set_max_version(1);
    request.mutable_hello()->add_features(v1::FEATURE_RESUMPTION);
    return request;
  }

  std::unique_ptr<Rpc> Open(const v1::RunRequest& first) const {
    auto stream = std::make_unique<Rpc>(server_.address(), SessionMethod("Run"));
    stream->Write(first.SerializeAsString());
    return stream;
  }

  std::unique_ptr<Rpc> Resume(uint64_t attempt, uint64_t received) const {
    v1::RunRequest request = Hello();
    request.mutable_hello()->set_resume(token_);
    request.mutable_receipt()->set_attempt(attempt);
    request.mutable_receipt()->set_received(received);
    return Open(request);
  }

  v1::RunResponse Next() const { return Parse<v1::RunResponse>(stream_->Read().value_or("")); }

  // Gives the response.
  v1::RunResponse Synchronize(uint64_t sequence) {
    v1::RunRequest request;
    request.set_first_sequence(sequence);
    *request.add_calls() = NewSession().NewCall("DeviceSynchronize", "");
    stream_->Write(request.SerializeAsString());
    return Next();
  }

  std::unique_ptr<Rpc> stream_;
  std::string token_;
};

TEST_F(ReceiptsTest, NextStreamGetsWhatTheClientLacks) {
  Synchronize(1);
  const v1::RunResponse second = Synchronize(2);
  ASSERT_EQ(second.replies_size(), 1);
  stream_ = Resume(1, 1);
  EXPECT_EQ(Next().receipt().received(), 2U);
  EXPECT_EQ(Next().SerializeAsString(), second.SerializeAsString());
}

TEST_F(ReceiptsTest, StreamThatComesAfterItsSuccessorIsRefused) {
  stream_ = Resume(2, 0);
  ASSERT_TRUE(Next().has_receipt());
  EXPECT_EQ(Resume(1, 0)->Finish().error_code(), grpc::UNAVAILABLE);
  EXPECT_EQ(Synchronize(1).replies_size(), 1);
}

TEST_F(ReceiptsTest, ReceiptForWhatWasNeverSentEndsTheSession) {
  const grpc::Status status = Resume(1, 5)->Finish();
  EXPECT_EQ(status.error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_THAT(status.error_message(), HasSubstr("never sent"));
  EXPECT_EQ(Resume(2, 0)->Finish().error_code(), grpc::NOT_FOUND);
}

TEST_F(ReceiptsTest, SessionThatDidNotAskCannotBeResumed) {
  const RawSession plain = NewSession();
  token_ = plain.welcome().token();
  EXPECT_EQ(Resume(1, 0)->Finish().error_code(), grpc::FAILED_PRECONDITION);
}

TEST_F(ReceiptsTest, ChunksThatOverlapEndTheSession) {
  RawSession session = NewSession();
  session.Ok("DeviceSynchronize", "");
  const uint64_t step = session.limits().chunk_step();
  Rpc chunks(server_.address(), SessionMethod("Transfer"), session.welcome().token());
  for (const uint64_t offset : {step, uint64_t{0}}) {
    v1::TransferRequest chunk;
    chunk.set_call(2);
    chunk.set_offset(offset);
    chunk.set_data(std::string(2 * step, 'x'));
    chunks.Write(chunk.SerializeAsString());
  }
  EXPECT_FALSE(session.Receive());
  EXPECT_THAT(session.stream().Finish().error_message(), HasSubstr("two chunks overlap"));
}

}  // namespace
}  // namespace gpuwire::test
