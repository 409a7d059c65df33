#include "client-cpp/host_regions.h"

#include <algorithm>

#include "proto/wire/codec.h"

namespace gpuwire::client {

bool HostRegions::Add(const std::shared_ptr<HostRegion>& region) {
  const std::scoped_lock lock(mutex_);
  if (by_host_.Overlaps(region->address, region->size)) return false;
  by_host_.Insert(region);
  by_mirror_.Insert(std::make_shared<Mirrored>(region->mirror->address, region->size, region));
  ++count_;
  if (region->shared) has_shared_ = true;
  return true;
}

// It waits for comparisons and differences, since the program may free registered memory next.
std::shared_ptr<HostRegion> HostRegions::Remove(uint64_t mirror) {
  if (empty() || AtMirror(mirror) == nullptr) return nullptr;
  const std::scoped_lock quiet(sending_);
  const std::scoped_lock lock(applying_, mutex_);
  const std::shared_ptr<Mirrored> removed = by_mirror_.Remove(mirror);
  if (removed == nullptr) return nullptr;
  by_host_.Remove(removed->region->address);
  --count_;
  if (removed->region->shared) {
    has_shared_ =
        std::ranges::any_of(by_host_.blocks(), [](const auto& r) { return r->shared.load(); });
  }
  return removed->region;
}

std::shared_ptr<HostRegion> HostRegions::AtHost(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<HostRegion>* found = by_host_.Find(address, 0);
  return found == nullptr ? nullptr : *found;
}

std::shared_ptr<HostRegion> HostRegions::AtMirror(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Mirrored>* found = by_mirror_.Find(address, 0);
  return found == nullptr ? nullptr : (*found)->region;
}

std::set<std::shared_ptr<HostRegion>> HostRegions::NamedIn(std::string_view table) const {
  std::set<std::shared_ptr<HostRegion>> named;
  for (; table.size() >= sizeof(uint64_t); table.remove_prefix(sizeof(uint64_t))) {
    const uint64_t address = wire::LoadNumber(wire::Type::kUint64, table.data());
    if (std::shared_ptr<HostRegion> region = AtMirror(address)) {
      named.insert(std::move(region));
    } else if (!IsDeviceAddress(address)) {
      break;
    }
  }
  return named;
}

uint64_t HostRegions::DeviceAddress(uint64_t address) const {
  const std::shared_ptr<HostRegion> region = empty() ? nullptr : AtHost(address);
  return region == nullptr ? address : region->MirrorOf(address);
}

void HostRegions::MarkShared(HostRegion& region) {
  const std::scoped_lock quiet(sending_);
  const std::scoped_lock lock(mutex_);
  synchronized_ = true;
  region.shared = true;
  has_shared_ = true;
}

uint64_t HostRegions::SendForLaunch(std::span<const Operand> operands, Sender send) {
  constexpr size_t kMostCompared = 4096;
  const std::scoped_lock lock(sending_);
  const bool all = synchronized_.exchange(false);
  if (all) {
    for (const std::shared_ptr<HostRegion>& region : Shared()) {
      region->compared.clear();
      Send(*region, 0, region->size, send);
    }
  }
  for (const auto& [region, offset, extent] : operands) {
    if (region->shadow == nullptr) continue;
    if (region->compared.size() == kMostCompared) region->compared.clear();
    const bool fresh = !extent || region->compared.emplace(offset, *extent).second;
    const uint64_t room = region->size - offset;
    if (fresh && !all) Send(*region, offset, std::min(extent.value_or(room), room), send);
  }
  return differences_;
}

void HostRegions::SendAll(Sender send) {
  const std::scoped_lock lock(sending_);
  for (const std::shared_ptr<HostRegion>& region : Shared()) Send(*region, 0, region->size, send);
}

bool HostRegions::Apply(uint64_t address, std::string_view difference) {
  const std::scoped_lock lock(applying_);
  const std::shared_ptr<HostRegion> region = AtMirror(address);
  if (region == nullptr || !region->shared || region->shadow == nullptr) return true;
  const uint64_t offset = address - region->mirror->address;
  if (difference.size() > region->size - offset) return false;
  region->shadow->Apply(offset, difference);
  return true;
}

std::vector<std::shared_ptr<HostRegion>> HostRegions::Shared() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<HostRegion>> shared;
  for (const std::shared_ptr<HostRegion>& region : by_host_.blocks()) {
    if (region->shared && region->shadow != nullptr) shared.push_back(region);
  }
  return shared;
}

void HostRegions::Send(HostRegion& region, uint64_t offset, uint64_t size, Sender send) {
  region.shadow->TakeDifferences(offset, size, [&](uint64_t at, std::string_view difference) {
    send(region.mirror->address + at, difference);
    ++differences_;
  });
}

}  // namespace gpuwire::client
