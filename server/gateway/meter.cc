#include "server/gateway/meter.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <numeric>
#include <utility>

namespace gpuwire::gateway {
namespace {

constexpr double kMostEventsASecond = 1e8;
// 4,096 threads that all wait, or 4 TB.
constexpr double kMostAmountASecond = 4.096e12;
constexpr uint64_t kMostMemory = uint64_t{1} << 44;

}  // namespace

absl::StatusOr<std::unique_ptr<Meter>> Meter::Create(const std::string& tenant) {
  wire::OwnedFile file(memfd_create("gpuwire-meter", MFD_CLOEXEC | MFD_ALLOW_SEALING));
  // Sealed, or the worker could shrink it under the gateway's reads.
  const bool made = file && ftruncate(file.get(), sizeof(MeterPage)) == 0 &&
                    fcntl(file.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
  void* memory =
      made ? mmap(nullptr, sizeof(MeterPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0)
           : MAP_FAILED;
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot create a session's counters");
  auto* page = static_cast<MeterPage*>(memory);
  tenant.copy(page->tenant.data(), page->tenant.size() - 1);
  return std::unique_ptr<Meter>(new Meter(std::move(file), page));
}

Meter::~Meter() { munmap(page_, sizeof *page_); }

Counters Meter::Read() {
  const std::chrono::duration<double> age = std::chrono::steady_clock::now() - made_;
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i < highest_.size(); ++i) {
    const double rate = i < MeterPage::kQueueNanoseconds ? kMostEventsASecond : kMostAmountASecond;
    const auto most = static_cast<uint64_t>(std::min(rate * age.count(), 0x1p63));
    highest_[i] = std::max<double>(highest_[i], std::min(page_->counters[i].load(), most));
  }
  return highest_;
}

uint64_t Meter::device_memory() const { return std::min(page_->device_memory.load(), kMostMemory); }

uint64_t Meter::pinned_memory() const { return std::min(page_->pinned_memory.load(), kMostMemory); }

double SumOverLibraries(const Counters& counters, size_t first) {
  return std::accumulate(&counters[first], &counters[first + MeterPage::kMostLibraries], 0.0);
}

}  // namespace gpuwire::gateway
