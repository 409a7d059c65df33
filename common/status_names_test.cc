#include "common/status_names.h"

#include <gtest/gtest.h>

namespace gpuwire {
namespace {

TEST(StatusNames, NamesComeFromTheHeaders) {
  EXPECT_STREQ(RuntimeStatusName(0), "cudaSuccess");
  EXPECT_STREQ(RuntimeStatusName(700), "cudaErrorIllegalAddress");
  EXPECT_STREQ(BlasStatusName(7), "CUBLAS_STATUS_INVALID_VALUE");
  EXPECT_STREQ(DnnStatusName(2000), "CUDNN_STATUS_BAD_PARAM");
}

TEST(StatusNames, TextsAreTheNamesInWords) {
  EXPECT_STREQ(RuntimeStatusText(2), "memory allocation");
  EXPECT_STREQ(BlasStatusText(7), "invalid value");
}

TEST(StatusNames, AnUnknownNumberHasATextToo) {
  EXPECT_STREQ(RuntimeStatusName(12345), "unrecognized error code");
}

}  // namespace
}  // namespace gpuwire
