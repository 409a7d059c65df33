#include "server/worker/lifeline.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <mutex>
#include <thread>
#include <utility>

namespace gpuwire::worker {

void ExitWithGateway(std::string folder) {
  std::thread([folder = std::move(folder)] {
    char byte = 0;
    while (read(kLifelineDescriptor, &byte, 1) < 0 && errno == EINTR) {
    }
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
    _exit(1);
  }).detach();
}

void Exit(WorkerExit code, std::string_view last_words) {
  static std::mutex first_only;
  first_only.lock();
  send(kLifelineDescriptor, last_words.data(), last_words.size(), MSG_NOSIGNAL);
  _exit(static_cast<int>(code));
}

}  // namespace gpuwire::worker
