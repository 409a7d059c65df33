#include "client-cpp/same_host.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <string_view>
#include <utility>

#include "absl/strings/ascii.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/c_function.h"
#include "proto/wire/secret.h"

namespace gpuwire::client {
namespace {

using wire::kProofBytes;

bool IsPlainName(std::string_view name) {
  return !name.empty() &&
         std::ranges::all_of(name, [](char c) { return absl::ascii_isalnum(c) || c == '-'; });
}

// It writes nothing to a file that does not start with the worker's proof.
absl::StatusOr<std::unique_ptr<SameHost>> Open(const std::string& shm_dir,
                                               const v1::SharedMemoryResponse& offer) {
  if (!IsPlainName(offer.folder()) || !IsPlainName(offer.file()) ||
      offer.proof().size() != kProofBytes) {
    return absl::UnavailableError("the server's offer is malformed");
  }
  const wire::OwnedFile folder(open((shm_dir + "/" + offer.folder()).c_str(),
                                    O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  wire::OwnedFile file(
      folder ? openat(folder.get(), offer.file().c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC) : -1);
  if (!file) {
    return absl::ErrnoToStatus(errno,
                               "GPUWIRE_SHM_DIR (" + shm_dir + ") is not the server's --shm_dir");
  }
  struct stat status = {};
  std::string start(kProofBytes, 0);
  if (fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) ||
      std::cmp_less(status.st_size, wire::kSameHostLayout.file_bytes) ||
      pread(file.get(), start.data(), start.size(), 0) != kProofBytes || start != offer.proof()) {
    return absl::UnavailableError("this process does not see what the server has written");
  }
  absl::StatusOr<std::unique_ptr<wire::Lanes>> lanes =
      wire::Lanes::Map(file.get(), wire::kSameHostLayout);
  if (!lanes.ok()) return lanes.status();
  return std::make_unique<SameHost>(std::move(file), *std::move(lanes));
}

}  // namespace

absl::StatusOr<std::unique_ptr<SameHost>> SameHost::Negotiate(const std::string& shm_dir, Ask ask) {
  const absl::StatusOr<std::string> proof = wire::NewSecret(kProofBytes);
  if (!proof.ok()) return proof.status();
  v1::SharedMemoryRequest request;
  const v1::SharedMemoryResponse offer = ask(request);
  if (!offer.refusal().empty()) return absl::UnavailableError(offer.refusal());
  absl::StatusOr<std::unique_ptr<SameHost>> same_host = Open(shm_dir, offer);
  if (same_host.ok()) {
    proof->copy((*same_host)->lanes().memory() + kProofBytes, kProofBytes);
    request.set_proof(*proof);
  }
  const v1::SharedMemoryResponse verdict = ask(request);
  if (same_host.ok() && !verdict.refusal().empty())
    return absl::UnavailableError(verdict.refusal());
  return same_host;
}

std::shared_ptr<const uint32_t> SameHost::TakeWindow() {
  static constexpr uint32_t kNumbers[wire::kWindows] = {1, 2};
  for (const uint32_t& number : kNumbers) {
    if (taken_[number - 1].exchange(true)) continue;
    lanes_->window(number).Clear();
    return {&number, [this](const uint32_t* used) { taken_[*used - 1] = false; }};
  }
  return nullptr;
}

bool SameHost::MapAt(uint64_t address, uint64_t size, uint64_t file_offset) const {
  return mmap(wire::FromSlot<void*>(address), size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
              file_.get(), static_cast<off_t>(file_offset)) != MAP_FAILED;
}

}  // namespace gpuwire::client
