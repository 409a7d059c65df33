// Support for tests that speak the protocol themselves.

#ifndef GPUWIRE_TESTS_SUPPORT_PROTOCOL_FIXTURE_H_
#define GPUWIRE_TESTS_SUPPORT_PROTOCOL_FIXTURE_H_

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"   // IWYU pragma: export
#include "gmock/gmock.h"            // IWYU pragma: export
#include "gpuwire/v1/session.pb.h"  // IWYU pragma: export
#include "gtest/gtest.h"            // IWYU pragma: export
#include "tests/support/reflected_api.h"
#include "tests/support/rpc.h"
#include "tests/support/server.h"

namespace gpuwire::test {

inline std::string SessionMethod(const char* name) {
  return std::string("/gpuwire.v1.SessionService/") + name;
}

// Fails the test if the bytes are no such message.
template <typename Message>
Message Parse(const std::string& bytes) {
  Message message;
  EXPECT_TRUE(message.ParseFromString(bytes));
  return message;
}

// Floats as a quoted value for a bytes field in the text format.
std::string FloatBytes(const std::vector<float>& values);

// A Run stream that has been welcomed.
class RawSession {
 public:
  RawSession(const std::string& address, ReflectedApi& api, const std::string& bearer = "");

  const v1::Welcome& welcome() const { return welcome_; }
  const v1::Limits& limits() const { return welcome_.limits(); }
  Rpc& stream() { return stream_; }

  // A call of thread 1. The request is in the text format.
  v1::Call NewCall(const std::string& operation, const std::string& request,
                   v1::Delivery delivery = v1::DELIVERY_WAITING) const;
  // cublasSscal of one float.
  v1::Call NewScal(uint64_t handle, uint64_t x, float alpha, v1::Delivery delivery) const;

  // Sends the call under the next sequence number, or the one given, and returns that.
  uint64_t Send(const v1::Call& call) { return SendAs(++sent_, call); }
  uint64_t SendAs(uint64_t sequence, const v1::Call& call);

  // Takes in one response. False once the stream has ended.
  bool Receive();
  // Nothing if the stream ends first.
  std::optional<v1::Reply> TryAwait(uint64_t call);
  v1::Reply Await(uint64_t call);

  // These wait. Ok fails the test unless the call succeeds, and gives its response.
  int Code(const std::string& operation, const std::string& request);
  std::string Ok(const std::string& operation, const std::string& request);
  uint64_t Allocate(uint64_t size);
  std::string Download(uint64_t address, uint64_t size);

  // What has been received.
  std::map<uint64_t, v1::Reply> replies;
  std::map<uint64_t, uint64_t> upload_limits;
  std::vector<v1::DeferredFailure> failures;
  uint64_t acknowledged = 0;

 private:
  ReflectedApi& api_;
  Rpc stream_;
  v1::Welcome welcome_;
  uint64_t sent_ = 0;
  uint64_t received_ = 0;
};

class ProtocolTest : public testing::Test {
 protected:
  explicit ProtocolTest(std::vector<std::string> flags = {}) : server_(std::move(flags)) {}

  RawSession NewSession() { return {server_.address(), api_}; }
  v1::GetServerInfoResponse ServerInfo() const;

  TestServer server_;
  ReflectedApi api_{server_.address()};
};

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_PROTOCOL_FIXTURE_H_
