// The functions that the CPU backend lacks, whose conformance tests are skipped there.

#include <dlfcn.h>

#include <string>

#include "google/protobuf/descriptor.pb.h"
#include "tests/support/protocol_fixture.h"

namespace gpuwire::test {
namespace {

// The name of the operation's first C function, or nothing. The numbers are options.proto's.
std::string FunctionOf(const ReflectedApi::Operation& operation) {
  std::string method = operation.method.substr(1);
  method[method.find('/')] = '.';
  const std::string options =
      operation.request->file()->pool()->FindMethodByName(method)->options().SerializeAsString();
  const auto names = BytesFields(BytesFields(BytesFields(options, 74470).at(0), 3).at(0), 1);
  return names.empty() ? "" : names[0];
}

using LackingFunctionsTest = ProtocolTest;

TEST_F(LackingFunctionsTest, EachSaysNotSupportedAndWhy) {
  if (OnGpu()) GTEST_SKIP() << "This is about the CPU backend.";
  void* const backend = dlopen(TreePath("lib/libgpuwire_cpu.so").c_str(), RTLD_LAZY);
  ASSERT_NE(backend, nullptr) << dlerror();
  RawSession session = NewSession();
  int looked_up = 0;
  for (const auto& [name, operation] : api_.operations()) {
    const std::string function = FunctionOf(operation);
    if (!function.starts_with("cudnn")) continue;
    ++looked_up;
    if (dlsym(backend, function.c_str()) != nullptr) continue;
    const v1::Reply reply = session.Await(session.Send(session.NewCall(name, "")));
    EXPECT_EQ(reply.status().code(), 3000) << function;
    EXPECT_THAT(reply.status().detail(), testing::HasSubstr("the cpu backend does not have"));
  }
  EXPECT_GT(looked_up, 50);
}

}  // namespace
}  // namespace gpuwire::test
