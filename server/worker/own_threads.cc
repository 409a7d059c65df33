#include "server/worker/own_threads.h"

#include <condition_variable>
#include <thread>

namespace gpuwire::worker {

struct OwnThreads::Mailbox {
  void Serve() {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [&] { return task != nullptr || (released && callers == 0); });
      if (task == nullptr) return;
      lock.unlock();
      (*task)();
      lock.lock();
      task = nullptr;
      changed.notify_all();
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  absl::FunctionRef<void()>* task = nullptr;
  int callers = 0;
  bool released = false;
};

bool OwnThreads::Run(uint64_t client_thread, absl::FunctionRef<void()> task) {
  constexpr size_t kMostThreads = 4096;
  std::unique_lock table_lock(mutex_);
  if (!mailboxes_.contains(client_thread)) {
    if (mailboxes_.size() == kMostThreads) return false;
    std::thread(&Mailbox::Serve, mailboxes_[client_thread] = std::make_shared<Mailbox>()).detach();
  }
  const std::shared_ptr<Mailbox> mailbox = mailboxes_[client_thread];
  std::unique_lock lock(mailbox->mutex);
  table_lock.unlock();

  ++mailbox->callers;
  mailbox->changed.wait(lock, [&] { return mailbox->task == nullptr; });
  mailbox->task = &task;
  mailbox->changed.notify_all();
  mailbox->changed.wait(lock, [&] { return mailbox->task != &task; });
  --mailbox->callers;
  mailbox->changed.notify_all();
  return true;
}

void OwnThreads::Release(uint64_t client_thread) {
  const std::scoped_lock table_lock(mutex_);
  const auto node = mailboxes_.extract(client_thread);
  if (node.empty()) return;
  const std::scoped_lock lock(node.mapped()->mutex);
  node.mapped()->released = true;
  node.mapped()->changed.notify_all();
}

}  // namespace gpuwire::worker
