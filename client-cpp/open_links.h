// Spares servers the wait for a process that has exited: its sessions would outlive it for a while.

#ifndef GPUWIRE_CLIENT_CPP_OPEN_LINKS_H_
#define GPUWIRE_CLIENT_CPP_OPEN_LINKS_H_

#include <sys/types.h>
#include <unistd.h>

#include <mutex>
#include <set>

namespace gpuwire::client {

class ResumingStream;

// The process's Run streams. Thread-safe, and never destroyed.
class OpenLinks {
 public:
  static OpenLinks& Get();

  void Add(ResumingStream& stream);
  void Remove(ResumingStream& stream);

  // They still work afterwards, since programs make CUDA calls while they exit.
  void ForgoResumption();

 private:
  const pid_t owner_ = getpid();
  std::mutex mutex_;
  std::set<ResumingStream*> streams_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_OPEN_LINKS_H_
