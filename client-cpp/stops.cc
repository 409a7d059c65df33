#include "client-cpp/stops.h"

#include <algorithm>
#include <string>

#include "client-cpp/chunk_link.h"
#include "client-cpp/connection.h"
#include "client-cpp/thread_state.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"

namespace gpuwire::client {

Stops::~Stops() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

uint64_t Stops::Add(Stop stop) {
  const uint64_t id = NewId();
  Count(stop, 1);
  const std::scoped_lock lock(mutex_);
  pending_.emplace(id, std::move(stop));
  return id;
}

void Stops::Remove(uint64_t id) {
  const std::scoped_lock lock(mutex_);
  if (const auto node = pending_.extract(id)) Count(node.mapped(), -1);
}

uint64_t Stops::AddFunction(Function function) {
  const std::scoped_lock lock(mutex_);
  if (functions_.empty()) Count({.callback = [](int) {}}, 1);
  const auto [entry, fresh] = numbers_.try_emplace(
      {wire::ToSlot(function.first), wire::ToSlot(function.second)}, functions_.size() + 1);
  if (fresh) functions_.push_back(function);
  return entry->second;
}

Stops::Function Stops::FindFunction(uint64_t number) {
  const std::scoped_lock lock(mutex_);
  return number - 1 < functions_.size() ? functions_[number - 1] : Function();
}

void Stops::ReachFunction(uint64_t id, uint64_t number) {
  const Function function = FindFunction(number);
  const std::scoped_lock lock(mutex_);
  if (function.first != nullptr) {
    const Stop stop = {.callback = [function](int) { function.first(function.second); }};
    if (pending_.emplace(id, stop).second) Count(stop, 1);
  }
  ReachLocked(id, 0);
}

bool Stops::Store(uint64_t id, uint64_t offset, std::string_view data) {
  std::unique_lock lock(mutex_);
  const auto found = pending_.find(id);
  if (found == pending_.end()) return true;
  const std::optional<Copy> copy = found->second.copy;
  lock.unlock();
  if (!copy || !copy->downloads || offset > copy->rows.packed_size() ||
      data.size() > copy->rows.packed_size() - offset) {
    return false;
  }
  copy->rows.Unpack(data.data(), offset, data.size(), copy->host);
  return true;
}

void Stops::Reach(uint64_t id, int status) {
  const std::scoped_lock lock(mutex_);
  ReachLocked(id, status);
}

void Stops::FailAll(int status) {
  const std::scoped_lock lock(mutex_);
  while (!pending_.empty()) ReachLocked(pending_.begin()->first, status);
}

void Stops::Count(const Stop& stop, int change) {
  if (stop.copy)
    (stop.copy->downloads ? stop.copy->region->downloads : stop.copy->region->uploads) += change;
  if (stop.callback) callbacks_ += change;
  count_ += change;
}

// An unknown stop is resumed too: its call may have failed half-way.
void Stops::ReachLocked(uint64_t id, int status) {
  auto node = pending_.extract(id);
  Stop stop = node ? std::move(node.mapped()) : Stop();
  if (stop.copy && stop.copy->downloads) {
    Count(stop, -1);
    return;
  }
  if (!node) Count(stop, 1);
  reached_.push_back({id, status, std::move(stop)});
  if (!thread_.joinable()) thread_ = std::thread(&Stops::Serve, this);
  changed_.notify_one();
}

void Stops::Serve() {
  ThreadState::Current().runs_callbacks = true;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return closing_ || !reached_.empty(); });
    if (reached_.empty()) return;
    const Reached reached = std::move(reached_.front());
    reached_.pop_front();
    lock.unlock();
    Run(reached);
    lock.lock();
  }
}

void Stops::Run(const Reached& reached) {
  const Stop& stop = reached.stop;
  if (stop.callback) {
    connection_.mirror.regions.MarkSynchronized();
    stop.callback(reached.status);
  }
  const bool moves = reached.status == 0 && !connection_.lost();
  if (moves && stop.copy) {
    const wire::Rows& rows = stop.copy->rows;
    std::string data;
    for (uint64_t offset = 0; offset < rows.packed_size(); offset += data.size()) {
      data.resize(std::min(wire::kInlineBytes, rows.packed_size() - offset));
      rows.Pack(stop.copy->host, offset, data.size(), data.data());
      connection_.chunks().SendPatch(reached.id, offset, data);
    }
  } else if (moves) {
    connection_.mirror.regions.SendAll([&](uint64_t address, std::string_view difference) {
      connection_.chunks().SendPatch(0, address, difference);
    });
  }
  Count(stop, -1);
  if (!connection_.lost()) connection_.chunks().Resume(reached.id);
}

}  // namespace gpuwire::client
