// The functions that cannot work. The Java client's tests call every one.

#include <dlfcn.h>

#include "tests/support/client_fixture.h"

namespace gpuwire::test {
namespace {

using testing::HasSubstr;

using UnsupportedTest = ClientTest;

TEST_F(UnsupportedTest, FailsWithoutACallAndLogsTheReasonOnce) {
  size_t size = 7;
  testing::internal::CaptureStderr();
  EXPECT_EQ(cudaGetSymbolSize(&size, &size), cudaErrorNotSupported);
  EXPECT_EQ(cudaGetSymbolSize(&size, &size), cudaErrorNotSupported);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "gpuwire: " + LastErrorDetail() + "\n");
  EXPECT_THAT(LastErrorDetail(), HasSubstr("cudaGetSymbolSize: cudaErrorNotSupported: it names"));
  EXPECT_EQ(size, 7U);
  EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);

  EXPECT_EQ(cudaGraphicsMapResources(0, nullptr, nullptr), cudaErrorNotSupported);
  EXPECT_THAT(LastErrorDetail(), HasSubstr("graphics context"));
  EXPECT_EQ(cudaGetLastError(), cudaErrorNotSupported);
  EXPECT_EQ(session_.statistics().calls, 0U);
}

TEST_F(UnsupportedTest, WhatCudaHasRemovedIsNotExported) {
  EXPECT_NE(dlsym(RTLD_DEFAULT, "cudaGLSetGLDevice"), nullptr);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "cudaBindTexture"), nullptr);
}

}  // namespace
}  // namespace gpuwire::test
