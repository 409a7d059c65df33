// The plain RPCs, as a client in another language would use them.

#include <csignal>
#include <cstring>
#include <string>
#include <thread>

#include "tests/support/protocol_fixture.h"

namespace gpuwire::test {
namespace {

using absl::StrCat;
using testing::Contains;
using testing::HasSubstr;

class TypedRpcTest : public ProtocolTest {
 protected:
  explicit TypedRpcTest(std::vector<std::string> flags = {}) : ProtocolTest(std::move(flags)) {}

  std::string Open() const {
    const Answer answer = Ask(server_.address(), SessionMethod("OpenSession"), "");
    EXPECT_EQ(answer.code, grpc::OK) << answer.error;
    return Parse<v1::OpenSessionResponse>(answer.response).token();
  }

  Answer Call(const std::string& operation, const std::string& text) {
    return Ask(server_.address(), api_.operations().at(operation).method,
               api_.Encode(operation, text), token_);
  }

  static v1::CallStatus StatusOf(const Answer& answer) {
    EXPECT_EQ(answer.code, grpc::OK) << answer.error;
    const std::vector<std::string> status = BytesFields(answer.response, 1);
    return Parse<v1::CallStatus>(status.empty() ? "" : status[0]);
  }

  std::string Ok(const std::string& operation, const std::string& text) {
    const Answer answer = Call(operation, text);
    EXPECT_EQ(StatusOf(answer).code(), 0) << operation << ": " << StatusOf(answer).detail();
    return answer.response;
  }

  uint64_t Allocate(size_t size) { return NumberField(Ok("Malloc", StrCat("size: ", size)), 2); }

  std::string Scal(float alpha) {
    Ok("BlasCreate", "handle: 3");
    return StrCat("precision: PRECISION_S handle: 3 n: 1 incx: 1 x: ", Allocate(4),
                  " alpha {value: ", FloatBytes({alpha}), "}");
  }

  std::string token_ = Open();
};

TEST_F(TypedRpcTest, ServerDescribesItself) {
  const Answer health = Ask(server_.address(), "/grpc.health.v1.Health/Check", "");
  constexpr uint64_t kServing = 1;
  EXPECT_EQ(NumberField(health.response, 1), kServing) << health.error;

  EXPECT_THAT(api_.services(), Contains("gpuwire.v1.SessionService"));
  EXPECT_THAT(api_.services(), Contains("grpc.health.v1.Health"));
  EXPECT_EQ(api_.operations().at("Gemm").id, 1300U);

  const v1::GetServerInfoResponse info = ServerInfo();
  EXPECT_EQ(info.backend(), Backend());
  EXPECT_EQ(info.min_version(), 1U);
  EXPECT_EQ(info.sessions(), 1U);
  EXPECT_GT(info.devices_size(), 0);
  EXPECT_EQ(Ask(server_.address(), "/gpuwire.v1.MemoryService/Nothing", "", token_).code,
            grpc::UNIMPLEMENTED);
}

TEST_F(TypedRpcTest, MultipliesMatrices) {
  const uint64_t a = Allocate(48), b = a + 16, c = a + 32;
  Ok("CopyToDevice", StrCat("dst: ", a, " count: 32 src: ", FloatBytes({1, 2, 3, 4, 5, 6, 7, 8})));
  Ok("BlasCreate", "handle: 77");
  const std::string gemm = StrCat(
      "precision: PRECISION_S handle: 77 m: 2 n: 2 k: 2 a: ", a, " b: ", b, " c: ", c,
      " ldb: 2 ldc: 2 alpha {value: ", FloatBytes({1}), "} beta {value: ", FloatBytes({0}), "}");
  EXPECT_EQ(StatusOf(Call("Gemm", gemm + " lda: 1")).code(), 7);
  Ok("Gemm", gemm + " lda: 2");
  const std::string bytes =
      BytesFields(Ok("CopyFromDevice", StrCat("src: ", c, " count: 16")), 2).at(0);
  std::vector<float> product(4);
  ASSERT_EQ(bytes.size(), 16U);
  std::memcpy(product.data(), bytes.data(), bytes.size());
  EXPECT_THAT(product, testing::ElementsAre(23, 34, 31, 46));
}

TEST_F(TypedRpcTest, ClientPicksIdsAboveTwoThatAreNotInUse) {
  EXPECT_NE(StatusOf(Call("StreamCreate", "stream: 2")).code(), 0);
  Ok("StreamCreate", "stream: 3");
  EXPECT_NE(StatusOf(Call("EventCreate", "event: 3")).code(), 0);
  Ok("StreamDestroy", "stream: 3");
  Ok("StreamCreate", "stream: 3");

  token_ = Open();
  const v1::CallStatus foreign = StatusOf(Call("StreamSynchronize", "stream: 3"));
  EXPECT_EQ(foreign.code(), 400);
  EXPECT_THAT(foreign.detail(), HasSubstr("stream"));
}

TEST_F(TypedRpcTest, CopiesUpToFourMebibytesAndRefusesMore) {
  const uint64_t device = Allocate(64 * kMiB);
  const auto upload = [&](size_t size, size_t count) {
    return Call("CopyToDevice",
                StrCat("dst: ", device, " count: ", count, " src: '", std::string(size, 'x'), "'"));
  };
  const auto download = [&](size_t size) {
    return Call("CopyFromDevice", StrCat("src: ", device, " count: ", size));
  };
  EXPECT_EQ(StatusOf(upload(4 * kMiB, 4 * kMiB)).code(), 0);
  EXPECT_TRUE(BytesFields(download(4 * kMiB).response, 2).at(0) == std::string(4 * kMiB, 'x'));

  EXPECT_EQ(StatusOf(upload(8, 9)).code(), 1);
  EXPECT_EQ(StatusOf(download(64 * kMiB)).code(), 1);
  const Answer oversized = upload(24 * kMiB, 24 * kMiB);
  EXPECT_EQ(oversized.code, grpc::RESOURCE_EXHAUSTED) << oversized.error;
  Ok("DeviceSynchronize", "");
}

TEST_F(TypedRpcTest, TokenIsNeededAndEndsWithItsSession) {
  EXPECT_GE(token_.size(), 22U);
  EXPECT_NE(token_, Open());
  const auto close = [&] {
    return Ask(server_.address(), SessionMethod("CloseSession"), "", token_);
  };
  EXPECT_EQ(close().code, grpc::OK);
  for (const std::string& token : {std::string(token_), std::string("unknown"), std::string()}) {
    token_ = token;
    EXPECT_EQ(Call("DeviceSynchronize", "").code, grpc::NOT_FOUND);
    EXPECT_EQ(close().code, grpc::NOT_FOUND);
  }
  EXPECT_TRUE(Eventually([&] { return ServerInfo().sessions() == 1; }));
}

TEST_F(TypedRpcTest, DeadWorkerIsUnavailable) {
  const Gate gate(server_);
  const std::string scal = Scal(gate.block_call());
  const std::jthread killer([&] { kill(gate.AwaitVisitor().worker, SIGKILL); });
  EXPECT_EQ(Call("Scal", scal).code, grpc::UNAVAILABLE);
}

class IdleTest : public TypedRpcTest {
 protected:
  static constexpr std::chrono::seconds kTimeout{2};

  IdleTest() : TypedRpcTest({StrCat("--idle_timeout=", kTimeout.count(), "s")}) {}
};

TEST_F(IdleTest, TypedSessionEndsOnlyWhenIdleAndAStreamNever) {
  const Gate gate(server_);
  const std::string scal = Scal(gate.block_call());
  std::thread caller([&] { Ok("Scal", scal); });
  const pid_t worker = gate.AwaitVisitor().worker;
  RawSession stream = NewSession();
  std::this_thread::sleep_for(2 * kTimeout);
  gate.Release();
  caller.join();
  Ok("DeviceSynchronize", "");

  EXPECT_TRUE(Eventually([&] { return !IsRunning(worker) && ServerInfo().sessions() == 1; }));
  EXPECT_EQ(Call("DeviceSynchronize", "").code, grpc::NOT_FOUND);
  stream.Ok("DeviceSynchronize", "");
}

}  // namespace
}  // namespace gpuwire::test
