#include "server/worker/lifeline.h"

#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <thread>

namespace gpuwire::worker {

void ExitWithGateway() {
  std::thread([] {
    char byte = 0;
    while (read(kLifelineDescriptor, &byte, 1) < 0 && errno == EINTR) {
    }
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
