#include "server/worker/lifeline.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <mutex>
#include <ranges>
#include <thread>
#include <utility>
#include <vector>

namespace gpuwire::worker {
namespace {

std::mutex mutex;
std::vector<std::string> leftovers;

}  // namespace

void ExitWithGateway() {
  std::thread([] {
    char byte = 0;
    while (read(kLifelineDescriptor, &byte, 1) < 0 && errno == EINTR) {
    }
    const std::scoped_lock lock(mutex);
    std::error_code ignored;
    for (const std::string& path : std::views::reverse(leftovers)) {
      std::filesystem::remove_all(path, ignored);
      rmdir(path.c_str());  // Under Landlock, that stops short of the folder itself.
    }
    _exit(1);
  }).detach();
}

void RemoveIfGatewayGoes(std::string path) {
  const std::scoped_lock lock(mutex);
  leftovers.push_back(std::move(path));
}

void Exit(WorkerExit code, std::string_view last_words) {
  static std::mutex first_only;
  first_only.lock();
  send(kLifelineDescriptor, last_words.data(), last_words.size(), MSG_NOSIGNAL);
  _exit(static_cast<int>(code));
}

}  // namespace gpuwire::worker
