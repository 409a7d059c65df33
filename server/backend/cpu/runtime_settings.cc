// A context's flags, limits and cache configuration. They tune kernels, so here they are
// checked, rounded as on a current GPU, kept, and of no other effect.

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <mutex>

#include "server/backend/cpu/device.h"
#include "server/backend/cpu/driver.h"

namespace gpuwire::cpu {
namespace {

constexpr size_t kKiB = 1024;
constexpr size_t kMiB = 1024 * kKiB;

struct Limit {
  size_t value;
  size_t least;
  size_t most;
  size_t step;
  bool clamps;  // Instead of refusing a value above the most.
};

struct Settings {
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  // By cudaLimit.
  std::array<Limit, 7> limits = {{{kKiB, 0, 512 * kKiB, 16, false},
                                  {8 * kMiB, 512 * kKiB, 2048 * kMiB, 256, true},
                                  {8 * kMiB, 4 * kMiB, 16384 * kMiB, 64 * kKiB, true},
                                  {},
                                  {2048, 32, 512 * kKiB, 1, true},
                                  {64, 0, 128, 1, false},
                                  {0, 0, 32 * kMiB, 1, false}}};
};

struct Guard {
  std::mutex mutex;
  std::map<CUcontext, Settings> settings;
};

Guard& State() {
  static auto* const state = new Guard;
  return *state;
}

template <typename Body>
cudaError_t WithSettings(const Body& body) {
  return Guarded([&] {
    const std::scoped_lock lock(State().mutex);
    return body(State().settings[CurrentContext()]);
  });
}

template <typename Body>
cudaError_t WithLimit(cudaLimit name, const Body& body) {
  return WithSettings([&](Settings& settings) {
    const auto index = std::bit_cast<unsigned>(name);
    if (index >= settings.limits.size()) return InvalidValue("the limit is no cudaLimit");
    if (index == cudaLimitDevRuntimeSyncDepth) {
      return Fail(cudaErrorUnsupportedLimit, "kernels cannot synchronise with their children");
    }
    return body(settings.limits[index]);
  });
}

cudaError_t Nothing() {
  return Guarded([] { return cudaSuccess; });
}

}  // namespace

void ForgetSettings() {
  const std::scoped_lock lock(State().mutex);
  State().settings.erase(CurrentContext());
}

extern "C" {

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  return WithSettings([&](Settings& settings) {
    if (flags > cudaDeviceMask || std::popcount(flags & cudaDeviceScheduleMask) > 1) {
      return InvalidValue("unknown flags, or more than one way to schedule");
    }
    constexpr unsigned kKept =
        cudaDeviceScheduleMask | cudaDeviceLmemResizeToMax | cudaDeviceSyncMemops;
    settings.flags = (flags & kKept) | cudaDeviceMapHost;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags) {
  return WithSettings(
      [&](Settings& settings) { return Answer<cudaError_t>(flags, settings.flags); });
}

cudaError_t cudaInitDevice(int device, unsigned device_flags, unsigned flags) {
  GPUWIRE_CPU_TRY(Guarded([&] { return CheckDevice(device); }));
  return (flags & cudaInitDeviceFlagsAreValid) != 0 ? cudaSetDeviceFlags(device_flags)
                                                    : cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(cudaLimit name, size_t value) {
  return WithLimit(name, [&](Limit& limit) {
    if (value > limit.most && !limit.clamps)
      return InvalidValue("the value is too large for that limit");
    limit.value =
        (std::clamp(value, limit.least, limit.most) + limit.step - 1) / limit.step * limit.step;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit name) {
  return WithLimit(name, [&](Limit& limit) { return Answer<cudaError_t>(value, limit.value); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
  return WithSettings([&](Settings& settings) {
    if (std::bit_cast<unsigned>(cache) > cudaFuncCachePreferEqual)
      return InvalidValue("the configuration is no cudaFuncCache");
    settings.cache = cache;
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* cache) {
  return WithSettings(
      [&](Settings& settings) { return Answer<cudaError_t>(cache, settings.cache); });
}

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig banks) {
  return Guarded([&] {
    const bool known = std::bit_cast<unsigned>(banks) <= cudaSharedMemBankSizeEightByte;
    return known ? cudaSuccess : InvalidValue("the configuration is no cudaSharedMemConfig");
  });
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return Guarded([&] { return Answer<cudaError_t>(banks, cudaSharedMemBankSizeFourByte); });
}

// No line persists, and no profiler is attached.
cudaError_t cudaCtxResetPersistingL2Cache() { return Nothing(); }
cudaError_t cudaProfilerStart() { return Nothing(); }
cudaError_t cudaProfilerStop() { return Nothing(); }

}  // extern "C"

}  // namespace gpuwire::cpu
