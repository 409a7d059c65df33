#include "proto/wire/lanes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "proto/wire/protocol.h"

namespace gpuwire::wire {
namespace {

// A client that keeps to the call window never finds its ring full.
constexpr size_t kCallCapacity = 8 * kMiB;
static_assert(kCallCapacity > kMaxMessageBytes);
constexpr size_t kChunkCapacity = 4 * kMiB;

constexpr size_t kCallSpan = Ring::kHeaderBytes + kCallCapacity;
constexpr size_t kChunkSpan = Ring::kHeaderBytes + kChunkCapacity;
constexpr size_t kFileSize = 2 * (kCallSpan + kChunkSpan);

}  // namespace

absl::StatusOr<int> Lanes::CreateFile() {
  const int file = memfd_create("gpuwire-session", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file >= 0 && ftruncate(file, kFileSize) == 0 &&
      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
    return file;
  }
  absl::Status status = absl::ErrnoToStatus(errno, "cannot create shared memory");
  if (file >= 0) close(file);
  return status;
}

absl::StatusOr<std::unique_ptr<Lanes>> Lanes::Map(int file) {
  void* memory = mmap(nullptr, kFileSize, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map shared memory");
  return std::unique_ptr<Lanes>(new Lanes(static_cast<char*>(memory)));
}

Lanes::Lanes(char* memory)
    : calls(memory, kCallCapacity),
      replies(memory + kCallSpan, kCallCapacity),
      uploads(memory + (2 * kCallSpan), kChunkCapacity),
      downloads(memory + (2 * kCallSpan) + kChunkSpan, kChunkCapacity),
      memory_(memory) {}

Lanes::~Lanes() { munmap(memory_, kFileSize); }

void Lanes::Close() {
  for (Ring* ring : {&calls, &replies, &uploads, &downloads}) ring->Close();
}

}  // namespace gpuwire::wire
