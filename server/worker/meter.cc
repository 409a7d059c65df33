#include "server/worker/meter.h"

#include <sys/mman.h>
#include <unistd.h>

#include <chrono>

#include "driver_types.h"
#include "server/log.h"
#include "server/meter_page.h"
#include "server/worker/lifeline.h"

namespace gpuwire::worker::meter {
namespace {

using enum MeterPage::Counter;

MeterPage* page = nullptr;

void Add(size_t counter, uint64_t amount = 1) {
  page->counters[counter].fetch_add(amount, std::memory_order_relaxed);
}

// The operation is known to exist.
size_t LibraryOf(uint32_t operation) {
  const auto& libraries = MeteredLibraries();
  return std::find(libraries.begin(), libraries.end() - 1,
                   wire::FindOperation(operation)->library) -
         libraries.begin();
}

void Observe(size_t buckets, size_t sum, uint64_t nanoseconds) {
  Add(buckets + (std::ranges::lower_bound(kBucketEnds, nanoseconds) - kBucketEnds.begin()));
  Add(sum, nanoseconds);
}

}  // namespace

void Attach(int file) {
  void* memory = mmap(nullptr, sizeof *page, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) Exit(WorkerExit::kCannotStart, "a worker cannot map its counters");
  close(file);
  page = static_cast<MeterPage*>(memory);
  SetLogTenant(page->tenant.data());
}

uint64_t Now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void CountCall(uint32_t operation, bool waits) {
  const size_t library = LibraryOf(operation);
  Add(kCalls + library);
  if (waits) Add(kWaits + library);
}

void CountQueueTime(uint64_t nanoseconds) { Observe(kQueueTimes, kQueueNanoseconds, nanoseconds); }

void CountRunTime(uint64_t nanoseconds) { Observe(kRunTimes, kRunNanoseconds, nanoseconds); }

void CountFailure(uint32_t operation, int status, bool deferred) {
  // That answers a query. The driver has the same number, and the others do not use it.
  if (status == cudaErrorNotReady) return;
  Add((deferred ? kDeferredErrors : kErrors) + LibraryOf(operation));
}

void CountBytes(bool upload, uint64_t bytes) {
  Add(upload ? kUploadedBytes : kDownloadedBytes, bytes);
}

void CountEntry(const LedgerEntry& entry) {
  const uint64_t change = entry.verb == LedgerEntry::Verb::kRefund ? -entry.amount : entry.amount;
  if (entry.resource == Resource::kDeviceMemory) page->device_memory += change;
  if (entry.resource == Resource::kPinnedMemory) page->pinned_memory += change;
}

}  // namespace gpuwire::worker::meter
