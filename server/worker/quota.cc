#include "server/worker/quota.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <string_view>

#include "absl/strings/str_cat.h"
#include "proto/wire/protocol.h"
#include "proto/wire/spec.h"
#include "server/worker/meter.h"

namespace gpuwire::worker::quota {
namespace {

using enum LedgerEntry::Verb;
using enum Resource;

Assignment assignment;
PerResource<std::atomic<uint64_t>> used;

void Send(const LedgerEntry& entry) {
  TEMP_FAILURE_RETRY(send(kLedgerDescriptor, &entry, sizeof entry, MSG_NOSIGNAL));
}

// The gateway has gone, or is ending the session. The lifeline's thread sees to the rest.
[[noreturn]] void AwaitEnd() {
  while (true) pause();
}

// Gives the descriptor that came with the packet, or -1.
int Receive(void* packet, size_t size) {
  int file = -1;
  iovec bytes = {packet, size};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof file)] = {};
  msghdr message = {nullptr, 0, &bytes, 1, control, sizeof control, 0};
  if (TEMP_FAILURE_RETRY(recvmsg(kLedgerDescriptor, &message, MSG_CMSG_CLOEXEC)) <= 0) AwaitEnd();
  if (const cmsghdr* header = CMSG_FIRSTHDR(&message)) {
    std::memcpy(&file, CMSG_DATA(header), sizeof file);
  }
  return file;
}

int Exchange(const LedgerEntry& entry, Balance& balance) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Send(entry);
  return Receive(&balance, sizeof balance);
}

Balance Ask(LedgerEntry::Verb verb, Resource resource, uint64_t amount) {
  Balance balance = {.granted = 1, .unused = kNoLimit, .limit = kNoLimit};
  if (assignment.metered[resource]) {
    Exchange({verb, resource, amount}, balance);
  } else {
    meter::CountEntry({verb, resource, amount});
  }
  return balance;
}

uint64_t LeftOfSession(Resource resource) {
  return SessionLimit(resource) - std::min(SessionLimit(resource), used[resource].load());
}

// On an H200, one of cuBLAS's takes 64 MiB and one of cuDNN's 8 to 10.
uint64_t BytesOfHandle(int kind) {
  if (!assignment.counts_overhead) return 0;
  const std::string_view name = wire::HandleKindName(kind);
  if (name == "blas") return 64 * wire::kMiB;
  return name == "dnn" ? 10 * wire::kMiB : 0;
}

}  // namespace

int AwaitSession() {
  Send({kReady, {}, 0});
  const int exports_file = Receive(&assignment, sizeof assignment);
  char nothing = 0;
  meter::Attach(
      Receive(&nothing, sizeof nothing));  // The next packet has the file of its counters.
  return exports_file;
}

uint64_t SessionLimit(Resource resource) { return assignment.session_limits[resource]; }

Balance BalanceOf(Resource resource) {
  const Balance tenant = Ask(kCharge, resource, 0);
  return {.granted = 0,
          .unused = std::min(tenant.unused, LeftOfSession(resource)),
          .limit = std::min(tenant.limit, SessionLimit(resource))};
}

bool Charge(Resource resource, uint64_t amount) {
  const uint64_t limit = SessionLimit(resource);
  uint64_t before = used[resource];
  do {
    if (amount > limit - std::min(limit, before)) return false;
  } while (!used[resource].compare_exchange_weak(before, before + amount));
  if (SetAside(resource, amount)) return true;
  used[resource] -= amount;
  return false;
}

void Refund(Resource resource, uint64_t amount) {
  GiveBack(resource, amount);
  used[resource] -= amount;
}

std::string WhatIsLeft(Resource resource) {
  const uint64_t left = BalanceOf(resource).unused;
  const bool is_own = left == LeftOfSession(resource);
  return absl::StrCat(
      "the ", left, " left of the ", is_own ? "session" : "tenant", "'s limit on ",
      NameOf(resource),
      is_own && resource == kDeviceMemory ? " (--session_memory_limit, or the tenants file)" : "");
}

bool SetAside(Resource resource, uint64_t amount) {
  return amount == 0 || Ask(kCharge, resource, amount).granted != 0;
}

bool IsTooMuchForTenant(Resource resource, uint64_t amount) {
  return amount != 0 && amount > Ask(kCharge, resource, 0).unused;
}

void SetAsideAnyway(Resource resource, uint64_t amount) {
  if (amount != 0) Ask(kRecord, resource, amount);
}

void GiveBack(Resource resource, uint64_t amount) {
  if (amount != 0) Ask(kRefund, resource, amount);
}

uint64_t RoundingOf(uint64_t size) {
  const uint64_t unit = size > wire::kMiB ? 2 * wire::kMiB : 512;
  return assignment.counts_overhead ? (unit - (size % unit)) % unit : 0;
}

uint64_t StartCompiler(int& socket) {
  Balance answer = {};
  socket = Exchange({kStartCompiler, {}, 0}, answer);
  return answer.granted;
}

void EndCompiler(uint64_t id) {
  Balance unused = {};
  Exchange({kEndCompiler, {}, id}, unused);
}

std::string RefusalOfHandle(int kind) {
  if (BalanceOf(kHandles).unused == 0) return "a handle is more than " + WhatIsLeft(kHandles);
  const uint64_t bytes = BytesOfHandle(kind);
  if (!IsTooMuchForTenant(kDeviceMemory, bytes)) return "";
  return absl::StrCat("a library's handle counts as ", bytes,
                      " bytes, more than is left of the tenant's limit on device_memory");
}

HandleCharge::HandleCharge(int kind) : bytes_(BytesOfHandle(kind)) {
  ++used[kHandles];
  SetAsideAnyway(kHandles, 1);
  SetAsideAnyway(kDeviceMemory, bytes_);
}

HandleCharge::~HandleCharge() {
  Refund(kHandles, 1);
  GiveBack(kDeviceMemory, bytes_);
}

}  // namespace gpuwire::worker::quota
