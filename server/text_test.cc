#include "server/text.h"

#include <cmath>

#include "gtest/gtest.h"

namespace gpuwire {
namespace {

TEST(TextTest, PrintableKeepsLettersAndEscapesWhatSteers) {
  EXPECT_EQ(Printable("caf\u00e9 \u65e5 \U0001f600 a\\b"), "caf\u00e9 \u65e5 \U0001f600 a\\b");
  EXPECT_EQ(Printable(std::string("a\nb\r\x1b[2J\x7f\0", 10)), R"(a\x0ab\x0d\x1b[2J\x7f\x00)");
  EXPECT_EQ(Printable("\u009b\u2028"), R"(\xc2\x9b\xe2\x80\xa8)");
  EXPECT_EQ(Printable(std::string("\xe2\x80") + "\xae"), R"(\xe2\x80\xae)");
  EXPECT_EQ(Printable("\xff\xc0\x8a\xed\xa0\x80\xe6\x97"), R"(\xff\xc0\x8a\xed\xa0\x80\xe6\x97)");
}

TEST(TextTest, TextCannotLeaveItsJsonString) {
  EXPECT_EQ(Json().Text("a", "\",\"b\":\n\\").Number("c", NAN).List("d", {"1", "2"}).ToString(),
            R"({"a":"\",\"b\":\\x0a\\","c":null,"d":[1,2]})");
}

}  // namespace
}  // namespace gpuwire
