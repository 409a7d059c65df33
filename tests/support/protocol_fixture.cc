#include "tests/support/protocol_fixture.h"

#include "absl/strings/escaping.h"

namespace gpuwire::test {

std::string FloatBytes(const std::vector<float>& values) {
  const absl::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                values.size() * sizeof(float));
  return absl::StrCat("'", absl::CEscape(bytes), "'");
}

RawSession::RawSession(const std::string& address, ReflectedApi& api, const std::string& bearer)
    : api_(api), stream_(address, SessionMethod("Run"), "", bearer) {
  v1::RunRequest request;
  request.mutable_hello()->set_min_version(1);
  request.mutable_hello()->set_max_version(1);
  stream_.Write(request.SerializeAsString());
  welcome_ = Parse<v1::RunResponse>(stream_.Read().value_or("")).welcome();
  if (welcome_.token().empty()) Abandon("no welcome: " + stream_.Finish().error_message());
}

v1::Call RawSession::NewCall(const std::string& operation, const std::string& request,
                             v1::Delivery delivery) const {
  v1::Call call;
  call.set_operation(api_.operations().at(operation).id);
  call.set_request(api_.Encode(operation, request));
  call.set_thread(1);
  call.set_delivery(delivery);
  return call;
}

v1::Call RawSession::NewScal(uint64_t handle, uint64_t x, float alpha,
                             v1::Delivery delivery) const {
  return NewCall("Scal",
                 absl::StrCat("precision: PRECISION_S n: 1 incx: 1 handle: ", handle, " x: ", x,
                              " alpha {value: ", FloatBytes({alpha}), "}"),
                 delivery);
}

uint64_t RawSession::SendAs(uint64_t sequence, const v1::Call& call) {
  v1::RunRequest request;
  request.set_first_sequence(sequence);
  request.set_acknowledged(received_);
  *request.add_calls() = call;
  stream_.Write(request.SerializeAsString());
  return sequence;
}

bool RawSession::Receive() {
  const std::optional<std::string> bytes = stream_.Read();
  if (!bytes) return false;
  const auto response = Parse<v1::RunResponse>(*bytes);
  EXPECT_EQ(response.sequence(), ++received_);
  EXPECT_GE(response.acknowledged(), acknowledged);
  acknowledged = response.acknowledged();
  failures.insert(failures.end(), response.failures().begin(), response.failures().end());
  for (const v1::UploadCredit& credit : response.credits()) {
    upload_limits[credit.call()] = credit.limit();
  }
  for (const v1::Reply& reply : response.replies()) {
    EXPECT_TRUE(replies.emplace(reply.call(), reply).second) << "two replies to " << reply.call();
  }
  return true;
}

std::optional<v1::Reply> RawSession::TryAwait(uint64_t call) {
  while (!replies.contains(call)) {
    if (!Receive()) return std::nullopt;
  }
  return replies.at(call);
}

v1::Reply RawSession::Await(uint64_t call) {
  std::optional<v1::Reply> reply = TryAwait(call);
  if (reply) return *reply;
  ADD_FAILURE() << "the session has ended: " << stream_.Finish().error_message();
  reply.emplace().mutable_status()->set_code(-1);
  return *reply;
}

int RawSession::Code(const std::string& operation, const std::string& request) {
  return Await(Send(NewCall(operation, request))).status().code();
}

std::string RawSession::Ok(const std::string& operation, const std::string& request) {
  const v1::Reply reply = Await(Send(NewCall(operation, request)));
  EXPECT_EQ(reply.status().code(), 0) << operation << ": " << reply.status().detail();
  return reply.response();
}

uint64_t RawSession::Allocate(uint64_t size) {
  return NumberField(Ok("Malloc", absl::StrCat("size: ", size)), 2);
}

std::string RawSession::Download(uint64_t address, uint64_t size) {
  const std::string response =
      Ok("CopyFromDevice", absl::StrCat("src: ", address, " count: ", size));
  const std::vector<std::string> bytes = BytesFields(response, 2);
  return bytes.empty() ? "" : bytes[0];
}

v1::GetServerInfoResponse ProtocolTest::ServerInfo() const {
  const Answer answer = Ask(server_.address(), SessionMethod("GetServerInfo"), "");
  EXPECT_EQ(answer.code, grpc::OK) << answer.error;
  return Parse<v1::GetServerInfoResponse>(answer.response);
}

}  // namespace gpuwire::test
