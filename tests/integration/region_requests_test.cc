// The copies of runtime_copy.proto as no client of ours would send them.

#include <array>
#include <random>
#include <string>

#include "google/protobuf/unknown_field_set.h"
#include "tests/support/protocol_fixture.h"

namespace gpuwire::test {
namespace {

using absl::StrAppend;
using absl::StrCat;

using RegionRequestsTest = ProtocolTest;

// A mapping is not charged itself, so freeing it as an allocation would refund its memory twice.
TEST_F(RegionRequestsTest, OnlyAnUnmapTakesAMappingOffTheBooks) {
  RawSession session = NewSession();
  google::protobuf::UnknownFieldSet reserved;
  ASSERT_TRUE(reserved.ParseFromString(session.Ok("MemAddressReserve", "size: 2097152")));
  const uint64_t start = reserved.field(0).varint();
  const std::string range = StrCat("ptr: ", start, " size: 2097152");
  session.Ok("MemCreate", "handle: 10 size: 2097152 allocation_type: 1 location_type: 1");
  session.Ok("MemMap", range + " handle: 10");
  session.Ok("MemSetAccess", range + " desc: [1, 0, 3] count: 1");
  for (const char* operation : {"HoldBlock", "Free", "IpcCloseMemHandle"}) {
    EXPECT_EQ(session.Code(operation, StrCat("dev_ptr: ", start)), 1) << operation;
  }
  session.Ok("Memset", StrCat("dev_ptr: ", start, " count: 2 value: 65"));
  EXPECT_EQ(session.Download(start, 2), "AA");
}

// The device side lies between two allocations that no request names.
TEST_F(RegionRequestsTest, NonsenseGetsAStatusAndTouchesNoOtherMemory) {
  constexpr uint64_t kSize = 256;
  RawSession session = NewSession();
  const std::array memory = {session.Allocate(kSize), session.Allocate(kSize),
                             session.Allocate(kSize)};
  for (const uint64_t address : memory)
    session.Ok("Memset", StrCat("dev_ptr: ", address, " count: ", kSize,
                                " value: ", address == memory[1] ? 1 : 7));
  session.Ok("MallocArray", "array: 10 desc {x: 8 f: 1} width: 9 height: 4");
  session.Ok("MallocArray",
             "array: 11 desc {x: 32 f: 2} width: 3 height: 4 depth: 3 has_depth: true");
  session.Ok(
      "MallocArray",
      "array: 12 desc {x: 8 y: 8 z: 8 w: 8 f: 17} width: 8 height: 8 depth: 2 has_depth: true");

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat.
  const auto pick = [&](std::initializer_list<uint64_t> usual) {
    constexpr auto kOdd = std::to_array<uint64_t>(
        {0, 3, 200, uint64_t{1} << 32, uint64_t{1} << 63, UINT64_MAX - 1, UINT64_MAX});
    return random() % 16 == 0 ? kOdd[random() % kOdd.size()]
                              : usual.begin()[random() % usual.size()];
  };
  const auto side = [&](const char* name, bool on_device) {
    std::string text =
        StrCat(name, "_pitch: ", pick({8, 21, 64}), " ", name, "_rows: ", pick({2, 3}), " ");
    if (!on_device) return text;
    const bool array = random() % 2 == 0;
    if (!array || random() % 16 == 0)
      StrAppend(&text, name, ": ", memory[1] + (random() % kSize), " ");
    if (array) StrAppend(&text, name, "_array: ", 10 + (random() % 3), " ");
    return StrCat(text, name, "_x: ", pick({0, 0, 4, 8}), " ", name, "_y: ", pick({0, 1}), " ",
                  name, "_z: ", pick({0, 0, 1}), " ");
  };
  int succeeded = 0;
  constexpr int kRounds = 3000;
  for (int round = 0; round < kRounds && !HasFailure(); ++round) {
    const std::array box = {pick({1, 4, 8, 8}), pick({1, 1, 2}), pick({1, 1, 2})};
    const auto flag = [&](const char* name) {
      return StrCat(" ", name, ": ", random() % 4 == 0 ? "true" : "false");
    };
    const int direction = round % 3;
    std::string request = StrCat("width: ", box[0], " height: ", box[1], " depth: ", box[2], " ",
                                 side("dst", direction != 1));
    request += side("src", direction != 0);
    request += flag("wraps");
    request += flag("asynchronous");
    if (direction == 0)
      StrAppend(&request, " src: '", std::string(box[0] * box[1] * box[2] % 1000, 'x'), "'");
    if (direction == 2) request += flag("peer");
    const int code = session.Code(
        std::array{"CopyToRegion", "CopyFromRegion", "CopyBetweenRegions"}[direction], request);
    EXPECT_THAT(code, testing::AnyOf(0, 1)) << request;
    succeeded += code == 0 ? 1 : 0;
  }
  EXPECT_GT(succeeded, kRounds / 10);
  EXPECT_LT(succeeded, kRounds * 9 / 10);
  session.Ok("DeviceSynchronize", "");
  EXPECT_EQ(session.Download(memory[0], kSize), std::string(kSize, 7));
  EXPECT_EQ(session.Download(memory[2], kSize), std::string(kSize, 7));
}

}  // namespace
}  // namespace gpuwire::test
