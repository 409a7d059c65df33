#include "server/worker/same_host.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include <filesystem>
#include <ranges>
#include <thread>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/secret.h"
#include "server/worker/lifeline.h"

namespace gpuwire::worker {
namespace {

using wire::kProofBytes;
using wire::OwnedFile;

// Every page is the file's before anyone touches it, so nobody gets SIGBUS.
bool Reserve(int file, uint64_t offset, uint64_t size) {
  struct statvfs space = {};
  if (fstatvfs(file, &space) == 0 && space.f_blocks != 0 &&
      size / space.f_frsize > space.f_bavail) {
    errno = ENOSPC;  // Trying would take all that is left for a while.
    return false;
  }
  return fallocate(file, 0, static_cast<off_t>(offset), static_cast<off_t>(size)) == 0;
}

// Owns the names in the folder.
class Offer {
 public:
  explicit Offer(std::string folder) : folder_(std::move(folder)) {}
  Offer(const Offer&) = delete;
  Offer& operator=(const Offer&) = delete;
  ~Offer() {
    // A confined worker cannot list the folder. If this fails, the gateway tries again.
    for (const std::string& path : std::views::reverse(paths_)) std::remove(path.c_str());
  }

  absl::Status Make(v1::SharedMemoryResponse& response) {
    if (folder_.empty()) return absl::UnavailableError("the server has no --shm_dir");
    const absl::StatusOr<std::string> secret = wire::NewSecret(kProofBytes + 16);
    if (!secret.ok()) return secret.status();
    const std::string name = absl::BytesToHexString(secret->substr(kProofBytes));
    paths_ = {folder_, folder_ + "/" + name, folder_ + "/" + wire::kDoorbellName};
    for (const std::string& path : paths_) RemoveIfGatewayGoes(path);
    const absl::Cleanup restore = [mask = umask(0)] { umask(mask); };  // Nor can it call chmod.
    if (mkdir(folder_.c_str(), 0711) != 0) {
      return absl::ErrnoToStatus(errno, "the server cannot make a folder in its --shm_dir");
    }
    file = OwnedFile(
        open((folder_ + "/" + name).c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file || !Reserve(file.get(), 0, wire::kSameHostLayout.file_bytes)) {
      return absl::ErrnoToStatus(errno, "the server cannot reserve 31 MiB in its --shm_dir");
    }
    absl::StatusOr<std::unique_ptr<wire::Lanes>> mapped =
        wire::Lanes::Map(file.get(), wire::kSameHostLayout);
    if (!mapped.ok()) return mapped.status();
    lanes = *std::move(mapped);
    secret->copy(lanes->memory(), kProofBytes);
    Listen();
    response.set_folder(std::filesystem::path(folder_).filename().string());
    response.set_file(name);
    response.set_proof(secret->substr(0, kProofBytes));
    return absl::OkStatus();
  }

  absl::Status Check(const v1::SharedMemoryRequest& request) {
    if (request.proof() != std::string_view(lanes->memory() + kProofBytes, kProofBytes) ||
        request.proof() == std::string(kProofBytes, 0)) {
      return absl::UnavailableError("the server does not see what the client has written");
    }
    // Others can find a socket's name, and connect too.
    for (int attempt = 0; request.doorbell() && attempt <= kBacklog; ++attempt) {
      bell = OwnedFile(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
      std::string said(kProofBytes, 0);
      if (recv(bell.get(), said.data(), said.size(), MSG_DONTWAIT) > 0 && said == request.proof()) {
        return absl::OkStatus();
      }
    }
    return request.doorbell() ? absl::UnavailableError("the client is not at the doorbell")
                              : absl::OkStatus();
  }

  OwnedFile file;
  OwnedFile bell;
  std::unique_ptr<wire::Lanes> lanes;

 private:
  static constexpr int kBacklog = 16;

  // If this fails, only clients that need the doorbell decline.
  void Listen() {
    const std::string path = folder_ + "/" + wire::kDoorbellName;
    sockaddr_un address = {.sun_family = AF_UNIX, .sun_path = {}};
    if (path.copy(address.sun_path, sizeof address.sun_path - 1) != path.size()) return;
    listener_ = OwnedFile(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(listener_.get(), kBacklog) != 0) {
      listener_ = OwnedFile();
    }
  }

  const std::string folder_;
  std::vector<std::string> paths_;
  OwnedFile listener_;
};

// False if the next request is not about shared memory.
bool ReadRequest(wire::Lanes& gateway, std::string& message, v1::RunRequest& request) {
  if (!gateway.calls.Read(message) || !request.ParseFromString(message)) {
    ProtocolError("a RunRequest is malformed");
  }
  if (!request.has_shared_memory()) return false;
  if (!request.calls().empty()) ProtocolError("a request for shared memory has calls");
  message.clear();
  return true;
}

bool Answer(wire::Lanes& gateway, const absl::Status& status, v1::RunResponse response = {}) {
  response.mutable_shared_memory()->set_refusal(status.message());
  gateway.replies.Write(response.SerializeAsString());
  return status.ok();
}

}  // namespace

std::unique_ptr<SameHost> SameHost::Negotiate(const Backend& backend, wire::Lanes& gateway,
                                              const std::string& folder, std::string& unanswered) {
  v1::RunRequest request;
  if (!ReadRequest(gateway, unanswered, request)) return nullptr;
  auto offer = std::make_unique<Offer>(folder);
  v1::RunResponse response;
  absl::Status status = offer->Make(*response.mutable_shared_memory());
  if (!status.ok()) offer.reset();
  if (!Answer(gateway, status, response) || !ReadRequest(gateway, unanswered, request))
    return nullptr;

  status = offer->Check(request.shared_memory());
  std::unique_ptr<SameHost> same_host;
  if (status.ok()) {
    same_host =
        std::make_unique<SameHost>(backend, std::move(offer->file), std::move(offer->lanes));
    if (offer->bell) same_host->AnswerDoorbell(std::move(offer->bell));
  }
  offer.reset();
  Answer(gateway, status);
  return same_host;
}

void SameHost::AnswerDoorbell(OwnedFile bell) {
  for (wire::Ring* ring : lanes_->rings()) ring->UseDoorbell(bell.get());
  std::thread([this, bell = std::move(bell)] {
    char bytes[256];
    for (ssize_t got = 1; got > 0 || (got < 0 && errno == EINTR);) {
      got = read(bell.get(), bytes, sizeof bytes);
      for (wire::Ring* ring : lanes_->rings()) ring->Rouse();
    }
    while (true) pause();  // The rings keep the socket's number.
  }).detach();
}

SameHost::Pinned SameHost::AllocatePinned(uint64_t size) {
  constexpr uint64_t kLargest = uint64_t{1} << 40;
  constexpr uint64_t kAlignment = 64 << 10;  // Any page size divides it.
  if (size == 0 || size > kLargest) return {};
  const uint64_t span = (size + kAlignment - 1) / kAlignment * kAlignment;
  const auto offset = static_cast<off_t>(file_end_.fetch_add(span));
  const auto give_back = [this, offset, span] {
    fallocate(file_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset,
              static_cast<off_t>(span));
  };
  void* memory = Reserve(file_.get(), offset, size)
                     ? mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), offset)
                     : MAP_FAILED;
  if (memory == MAP_FAILED) {
    give_back();
    return {};
  }
  const bool registered = backend_.Register(memory, size);
  std::shared_ptr<void> pages(memory, [=, this](void* start) {
    if (registered) backend_.cudaHostUnregister(start);
    munmap(start, size);
    give_back();
  });
  void* on_device = nullptr;
  if (registered) backend_.cudaHostGetDevicePointer(&on_device, memory, 0);
  return on_device == memory ? Pinned{std::move(pages), static_cast<uint64_t>(offset)} : Pinned();
}

}  // namespace gpuwire::worker
