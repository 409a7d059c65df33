// That every RPC checks its tenant, through plain gRPC.

#include <future>

#include "tests/faults/faults.h"
#include "tests/support/protocol_fixture.h"
#include "tests/support/site.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

// Field 1000, of 3 MiB, which nobody knows.
std::string Padding() { return "\xc2\x3e\x80\x80\xc0\x01" + std::string(3 * kMiB, 'x'); }

class WithSite {
 protected:
  Site site_;
};

class TenantRpcTest : protected WithSite, public ProtocolTest {
 protected:
  TenantRpcTest()
      : ProtocolTest(
            {site_.Tenants(site_.Tenant("red", "session_limits { queued_bytes: '64MiB' }") +
                           site_.Tenant("blue", "admin: true"))}) {}

  Answer AskAs(const std::string& tenant, const std::string& method, const std::string& request,
               const std::string& session = "") {
    return Ask(server_.address(), method, request, session, site_.Token(tenant));
  }

  std::string Open(const std::string& tenant) {
    return Parse<v1::OpenSessionResponse>(AskAs(tenant, SessionMethod("OpenSession"), "").response)
        .token();
  }

  static std::string Hello(const std::string& resume = "") {
    v1::RunRequest request;
    request.mutable_hello()->set_min_version(1);
    request.mutable_hello()->set_max_version(1);
    request.mutable_hello()->add_features(v1::FEATURE_RESUMPTION);
    request.mutable_hello()->set_resume(resume);
    return request.SerializeAsString();
  }
};

TEST_F(TenantRpcTest, NoMethodAnswersWithoutATenantButHealth) {
  const std::string session = Open("red");
  std::vector<std::string> methods = {"/gpuwire.v1.AdminService/ListSessions",
                                      "/gpuwire.v1.AdminService/EndSession"};
  for (const char* name : {"Run", "Transfer", "OpenSession", "CloseSession", "GetServerInfo"}) {
    methods.push_back(SessionMethod(name));
  }
  for (const auto& [name, operation] : api_.operations()) methods.push_back(operation.method);
  for (const std::string& method : methods) {
    EXPECT_EQ(Ask(server_.address(), method, "", session).code, grpc::UNAUTHENTICATED) << method;
  }
  EXPECT_EQ(Ask(server_.address(), "/grpc.health.v1.Health/Check", "").code, grpc::OK);
}

TEST_F(TenantRpcTest, AnothersSessionIsUnknownEvenToAnAdminWithItsToken) {
  const std::string typed = Open("red");
  const std::string method = api_.operations().at("Malloc").method;
  const std::string request = api_.Encode("Malloc", "size: 4");
  const Answer stolen = AskAs("blue", method, request, typed);
  EXPECT_EQ(stolen.code, grpc::NOT_FOUND);
  EXPECT_EQ(stolen.error, AskAs("blue", method, request, "made up").error);
  EXPECT_EQ(AskAs("blue", SessionMethod("CloseSession"), "", typed).code, grpc::NOT_FOUND);
  EXPECT_EQ(AskAs("red", method, request, typed).code, grpc::OK);

  Rpc run(server_.address(), SessionMethod("Run"), "", site_.Token("red"));
  run.Write(Hello());
  const std::string token = Parse<v1::RunResponse>(run.Read().value_or("")).welcome().token();
  ASSERT_EQ(token.size(), 48);
  EXPECT_EQ(AskAs("blue", SessionMethod("Transfer"), "", token).code, grpc::NOT_FOUND);
  const Answer resumed = AskAs("blue", SessionMethod("Run"), Hello(token));
  EXPECT_EQ(resumed.code, grpc::NOT_FOUND);
  EXPECT_EQ(resumed.response, "");
  EXPECT_EQ(
      Parse<v1::GetServerInfoResponse>(AskAs("red", SessionMethod("GetServerInfo"), "").response)
          .sessions(),
      2);
}

TEST_F(TenantRpcTest, AFloodIsRefusedPastItsQueuedBytesAndOthersAreServed) {
  const std::string session = Open("red");
  const auto call = [&](const char* tenant, const std::string& token, const char* operation,
                        const std::string& text) {
    return AskAs(tenant, api_.operations().at(operation).method, api_.Encode(operation, text),
                 token);
  };
  call("red", session, "BlasCreate", "handle: 3");
  const uint64_t x = NumberField(call("red", session, "Malloc", "size: 4").response, 2);
  const Gate gate(server_);
  std::string request =
      api_.Encode("Scal", absl::StrCat("precision: PRECISION_S handle: 3 n: 1 incx: 1 x: ", x,
                                       " alpha {value: ", FloatBytes({gate.block_call()}), "}"));
  request += Padding();

  constexpr int kFit = 19;  // Each counts as 3.25 MiB.
  std::atomic<int> refused = 0;
  std::vector<std::future<Answer>> answers;
  answers.reserve(kFit + 3);
  for (int i = 0; i < kFit + 3; ++i) {
    answers.push_back(std::async(std::launch::async, [&] {
      Answer answer = AskAs("red", api_.operations().at("Scal").method, request, session);
      refused += answer.code == grpc::RESOURCE_EXHAUSTED ? 1 : 0;
      return answer;
    }));
  }
  EXPECT_TRUE(Eventually([&] { return refused >= 3; }));
  EXPECT_EQ(call("blue", Open("blue"), "Malloc", "size: 4").code, grpc::OK);
  gate.Release();
  for (std::future<Answer>& future : answers) {
    const Answer answer = future.get();
    EXPECT_THAT(answer.error, testing::AnyOf("", HasSubstr("queued_bytes")));
  }
  EXPECT_LT(refused, kFit);
  EXPECT_EQ(call("red", session, "Malloc", "size: 4").code, grpc::OK);
}

TEST_F(TenantRpcTest, AStreamIsHeldUpOnceItsWaitingCallsPassItsQueuedBytes) {
  RawSession session(server_.address(), api_, site_.Token("red"));
  session.Ok("BlasCreate", "handle: 3");
  const Gate gate(server_);
  v1::Call call = session.NewScal(3, session.Allocate(4), gate.block_call(), v1::DELIVERY_WAITING);
  call.mutable_request()->append(Padding());
  for (int i = 0; i < 21; ++i) session.Send(call);
  EXPECT_NE(session.Allocate(4), 0);

  session.Send(call);
  std::future<uint64_t> next = std::async(std::launch::async, [&] { return session.Allocate(4); });
  EXPECT_EQ(next.wait_for(std::chrono::milliseconds(300)), std::future_status::timeout);
  EXPECT_EQ(RawSession(server_.address(), api_, site_.Token("blue")).Code("Malloc", "size: 4"), 0);
  gate.Release();
  EXPECT_NE(next.get(), 0);
}

}  // namespace
}  // namespace gpuwire::test
