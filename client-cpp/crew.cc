#include "client-cpp/crew.h"

#include <utility>

#include "proto/wire/poll.h"

namespace gpuwire::client {

Crew::~Crew() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  has_work_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void Crew::Run(int size, absl::FunctionRef<void(int)> work) {
  std::unique_lock lock(mutex_);
  const bool helped = size > 1 && work_ == nullptr;
  if (helped) {
    while (std::cmp_less(threads_.size(), size - 1)) threads_.emplace_back(&Crew::Serve, this);
    work_ = &work;
    wanted_ = size - 1;
  }
  lock.unlock();
  if (helped) has_work_.notify_all();
  work(0);
  if (!helped) return;
  lock.lock();
  wanted_ = 0;
  lock.unlock();
  wire::PollBriefly([&] { return working_ == 0; });
  lock.lock();
  finished_.wait(lock, [&] { return working_ == 0; });
  work_ = nullptr;
}

void Crew::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return closing_ || wanted_ != 0; });
    if (closing_) return;
    const int number = wanted_--;
    ++working_;
    lock.unlock();
    (*work_)(number);
    lock.lock();
    if (--working_ == 0) finished_.notify_all();
  }
}

}  // namespace gpuwire::client
