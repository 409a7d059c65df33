#include <cstring>
#include <numeric>
#include <vector>

#include "tests/benchmarks/work.h"

namespace bench {
namespace {

constexpr size_t kPageWords = 1024;

// Sends one host buffer to the device and fetches it into another.
class Copies {
 public:
  Copies(const Turn& turn, bool pinned)
      : bytes_(size_t{turn.small ? 4U : 256U} << 20),
        sent_(OnHost(pinned)),
        received_(OnHost(pinned)),
        device_(OnDevice(bytes_)) {
    std::iota(sent_, sent_ + Words(), 1U);
  }

  void Time(const Turn& turn, const char* up_name, const char* down_name) {
    // Every page changes, so that what an earlier turn left behind does not pass the check.
    for (size_t i = 0; i < Words(); i += kPageWords) ++sent_[i];
    const Turn half{turn.seconds / 2, turn.small};
    const double up = Repeat(half, [&] {
      CHECK(cudaMemcpy(device_, sent_, bytes_, cudaMemcpyHostToDevice));
      CHECK(cudaDeviceSynchronize());
    });
    const double down = Repeat(
        half, [&] { CHECK(cudaMemcpy(received_, device_, bytes_, cudaMemcpyDeviceToHost)); });
    Require(std::memcmp(sent_, received_, bytes_) == 0, "other bytes came back than were sent");
    Report(up_name, bytes_ / up / 1e9);
    Report(down_name, bytes_ / down / 1e9);
  }

 private:
  size_t Words() const { return bytes_ / sizeof(unsigned); }

  unsigned* OnHost(bool pinned) {
    if (!pinned) return pageable_.emplace_back(Words()).data();
    void* memory = nullptr;
    CHECK(cudaHostAlloc(&memory, bytes_, cudaHostAllocDefault));
    return static_cast<unsigned*>(memory);
  }

  const size_t bytes_;
  std::vector<std::vector<unsigned>> pageable_;
  unsigned* const sent_;
  unsigned* const received_;
  float* const device_;
};

}  // namespace

void Pageable(const Turn& turn) {
  static Copies copies(turn, false);
  copies.Time(turn, "pageable_up", "pageable_down");
}

void Pinned(const Turn& turn) {
  static Copies copies(turn, true);
  copies.Time(turn, "pinned_up", "pinned_down");
}

}  // namespace bench
