#include "proto/wire/lanes.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>

#include "proto/wire/protocol.h"

namespace gpuwire::wire {

absl::StatusOr<int> Lanes::CreateFile() {
  const int file = memfd_create("gpuwire-session", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  if (file >= 0 && ftruncate(file, kGatewayLayout.file_bytes) == 0 &&
      fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0) {
    return file;
  }
  absl::Status status = absl::ErrnoToStatus(errno, "cannot create shared memory");
  if (file >= 0) close(file);
  return status;
}

absl::StatusOr<std::unique_ptr<Lanes>> Lanes::Map(int file, const LaneLayout& layout) {
  void* memory = mmap(nullptr, layout.file_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "cannot map shared memory");
  return std::unique_ptr<Lanes>(new Lanes(static_cast<char*>(memory), layout));
}

Lanes::Lanes(char* memory, const LaneLayout& layout)
    : calls(memory + layout.start, layout.calls),
      replies(calls.end(), layout.replies),
      uploads(replies.end(), layout.chunks),
      downloads(uploads.end(), layout.chunks),
      memory_(memory),
      size_(layout.file_bytes) {}

Lanes::~Lanes() { munmap(memory_, size_); }

void Lanes::Close() {
  for (Ring* ring : rings()) ring->Close();
}

}  // namespace gpuwire::wire
