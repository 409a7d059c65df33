// A stream's id and attributes. The attributes are checked and kept, and of no other effect.

#include <algorithm>
#include <bit>
#include <mutex>

#include "server/backend/cpu/device.h"

namespace gpuwire::cpu {
namespace {

cudaError_t SetWindow(const cudaAccessPolicyWindow& window, StreamOptions& options) {
  if (window.num_bytes >
      static_cast<size_t>(DeviceAttribute(cudaDevAttrMaxAccessPolicyWindowSize))) {
    return InvalidValue("the window exceeds accessPolicyMaxWindowSize");
  }
  if (window.hitRatio < 0 || window.hitRatio > 1)
    return InvalidValue("hitRatio is not between 0 and 1");
  if (std::bit_cast<int>(window.missProp) == cudaAccessPropertyPersisting)
    return InvalidValue("a miss cannot persist");
  options.window = window;
  return cudaSuccess;
}

cudaError_t Set(cudaStreamAttrID attribute, const cudaStreamAttrValue& value,
                StreamOptions& options) {
  switch (std::bit_cast<int>(attribute)) {
    case cudaLaunchAttributeAccessPolicyWindow:
      return SetWindow(value.accessPolicyWindow, options);
    case cudaLaunchAttributeSynchronizationPolicy:
      options.sync_policy = std::bit_cast<int>(value.syncPolicy);
      return options.sync_policy >= cudaSyncPolicyAuto &&
                     options.sync_policy <= cudaSyncPolicyBlockingSync
                 ? cudaSuccess
                 : InvalidValue("the value is no cudaSynchronizationPolicy");
    case cudaLaunchAttributePriority: {
      int least = 0;
      int greatest = 0;
      GPUWIRE_CPU_TRY(cudaDeviceGetStreamPriorityRange(&least, &greatest));
      options.priority = std::clamp(value.priority, greatest, least);
      return cudaSuccess;
    }
    case cudaLaunchAttributeMemSyncDomainMap:
      options.domain_map = std::bit_cast<uint16_t>(value.memSyncDomainMap);
      return std::max(value.memSyncDomainMap.default_, value.memSyncDomainMap.remote) <
                     DeviceAttribute(cudaDevAttrMemSyncDomainCount)
                 ? cudaSuccess
                 : InvalidValue("the device has no such domain");
    case cudaLaunchAttributeMemSyncDomain:
      options.domain = std::bit_cast<int>(value.memSyncDomain);
      return options.domain == cudaLaunchMemSyncDomainDefault ||
                     options.domain == cudaLaunchMemSyncDomainRemote
                 ? cudaSuccess
                 : InvalidValue("the value is no cudaLaunchMemSyncDomain");
    default:
      return InvalidValue("streams have no such attribute");
  }
}

cudaError_t Get(cudaStreamAttrID attribute, const StreamOptions& options,
                cudaStreamAttrValue& value) {
  switch (std::bit_cast<int>(attribute)) {
    case cudaLaunchAttributeAccessPolicyWindow:
      value.accessPolicyWindow = options.window;
      return cudaSuccess;
    case cudaLaunchAttributeSynchronizationPolicy:
      value.syncPolicy = std::bit_cast<cudaSynchronizationPolicy>(options.sync_policy);
      return cudaSuccess;
    case cudaLaunchAttributePriority:
      value.priority = options.priority;
      return cudaSuccess;
    case cudaLaunchAttributeMemSyncDomainMap:
      value.memSyncDomainMap =
          std::bit_cast<cudaLaunchMemSyncDomainMap>(static_cast<uint16_t>(options.domain_map));
      return cudaSuccess;
    case cudaLaunchAttributeMemSyncDomain:
      value.memSyncDomain = static_cast<cudaLaunchMemSyncDomain>(options.domain);
      return cudaSuccess;
    default:
      return InvalidValue("streams have no such attribute");
  }
}

std::mutex changing;

// Keeps what `change` does to a stream's options, if it succeeds.
template <typename Change>
cudaError_t ChangeOptions(cudaStream_t handle, const Change& change) {
  return WithStream(handle, [&](const StreamRef& stream) {
    const std::scoped_lock lock(changing);
    StreamOptions options = OptionsOf(*stream);
    GPUWIRE_CPU_TRY(change(options));
    SetOptions(*stream, options);
    return cudaSuccess;
  });
}

}  // namespace

extern "C" {

cudaError_t cudaStreamGetId(cudaStream_t handle, unsigned long long* id) {
  return WithStream(
      handle, [&](const StreamRef& stream) { return Answer<cudaError_t>(id, IdOf(*stream)); });
}

cudaError_t cudaStreamSetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   const cudaStreamAttrValue* value) {
  return ChangeOptions(handle, [&](StreamOptions& options) {
    return value == nullptr ? InvalidValue("the value is null") : Set(attribute, *value, options);
  });
}

cudaError_t cudaStreamGetAttribute(cudaStream_t handle, cudaStreamAttrID attribute,
                                   cudaStreamAttrValue* value) {
  return WithStream(handle, [&](const StreamRef& stream) {
    return value == nullptr ? InvalidValue("the value is null")
                            : Get(attribute, OptionsOf(*stream), *value);
  });
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from) {
  return WithStream(from, [&](const StreamRef& source) {
    return ChangeOptions(to, [&](StreamOptions& options) {
      const unsigned flags = options.flags;
      options = OptionsOf(*source);
      options.flags = flags;
      return cudaSuccess;
    });
  });
}

}  // extern "C"

}  // namespace gpuwire::cpu
