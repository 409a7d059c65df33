// Threads that help a caller with a large copy.

#ifndef GPUWIRE_CLIENT_CPP_CREW_H_
#define GPUWIRE_CLIENT_CPP_CREW_H_

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "absl/functional/function_ref.h"

namespace gpuwire::client {

// Thread-safe. Its threads start at first need.
class Crew {
 public:
  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew();

  // Runs `work(0)` on this thread, and up to `work(size - 1)` on others. While the crew works for
  // another caller, or is slow to wake, they are left out, so `work(0)` must be able to do it all.
  void Run(int size, absl::FunctionRef<void(int)> work);

 private:
  void Serve();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable finished_;
  const absl::FunctionRef<void(int)>* work_ = nullptr;
  int wanted_ = 0;
  std::atomic<int> working_ = 0;
  bool closing_ = false;
  std::vector<std::thread> threads_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CREW_H_
