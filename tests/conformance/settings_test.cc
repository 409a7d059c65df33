// The device's settings, its place among others, and the attributes of streams. Each test leaves
// the settings as it found them.

#include <string>

#include "tests/conformance/support.h"

namespace gpuwire::conformance {
namespace {

using Settings = DeviceTest;
using Topology = DeviceTest;
using StreamAttributes = DeviceTest;

constexpr int kNoDevice = 99;

unsigned Flags() {
  unsigned flags = 99;
  EXPECT_OK(cudaGetDeviceFlags(&flags));
  return flags;
}

TEST_F(Settings, FlagsAreKeptAndAlwaysMapHostMemory) {
  EXPECT_AFTER_GOOD(cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceLmemResizeToMax),
                    cudaSetDeviceFlags(cudaDeviceScheduleYield | cudaDeviceScheduleSpin),
                    cudaErrorInvalidValue);
  EXPECT_STATUS(cudaSetDeviceFlags(256), cudaErrorInvalidValue);
  EXPECT_EQ(Flags(),
            unsigned{cudaDeviceScheduleYield | cudaDeviceLmemResizeToMax | cudaDeviceMapHost});
  EXPECT_AFTER_GOOD(cudaInitDevice(0, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid),
                    cudaInitDevice(0, 256, cudaInitDeviceFlagsAreValid), cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(cudaInitDevice(0, cudaDeviceScheduleSpin, 0), cudaInitDevice(kNoDevice, 0, 0),
                    cudaErrorInvalidDevice);
  EXPECT_EQ(Flags(), unsigned{cudaDeviceScheduleBlockingSync | cudaDeviceMapHost});
  EXPECT_OK(cudaSetDeviceFlags(0));
  EXPECT_EQ(Flags(), unsigned{cudaDeviceMapHost});
  EXPECT_STATUS(cudaGetDeviceFlags(nullptr), cudaErrorInvalidValue);
}

TEST_F(Settings, LimitsAreRoundedAndKept) {
  struct Case {
    cudaLimit limit;
    size_t asked;
    size_t given;
  };
  size_t value = 0;
  for (const auto [limit, asked, given] :
       {Case{cudaLimitStackSize, 1990, 2000}, Case{cudaLimitDevRuntimePendingLaunchCount, 1, 32},
        Case{cudaLimitMaxL2FetchGranularity, 32, 32}}) {
    size_t before = 0;
    EXPECT_OK(cudaDeviceGetLimit(&before, limit));
    EXPECT_OK(cudaDeviceSetLimit(limit, asked));
    EXPECT_OK(cudaDeviceGetLimit(&value, limit));
    EXPECT_EQ(value, given);
    EXPECT_OK(cudaDeviceSetLimit(limit, before));
  }
  EXPECT_STATUS(cudaDeviceSetLimit(cudaLimitStackSize, 16 << 20), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 200), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaDeviceGetLimit(&value, cudaLimitDevRuntimeSyncDepth),
                cudaErrorUnsupportedLimit);
  EXPECT_STATUS(cudaDeviceGetLimit(nullptr, cudaLimitStackSize), cudaErrorInvalidValue);
}

TEST_F(Settings, TheCacheIsConfiguredButNotTheBanks) {
  cudaFuncCache cache = cudaFuncCachePreferNone;
  cudaSharedMemConfig banks = cudaSharedMemBankSizeDefault;
  EXPECT_AFTER_GOOD(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1),
                    cudaDeviceSetCacheConfig(Unknown<cudaFuncCache>(4)), cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(cudaDeviceGetCacheConfig(&cache), cudaDeviceGetCacheConfig(nullptr),
                    cudaErrorInvalidValue);
  EXPECT_EQ(cache, cudaFuncCachePreferL1);
  EXPECT_OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  EXPECT_OK(cudaDeviceGetCacheConfig(&cache));
  EXPECT_EQ(cache, cudaFuncCachePreferNone);
  EXPECT_AFTER_GOOD(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeEightByte),
                    cudaDeviceSetSharedMemConfig(Unknown<cudaSharedMemConfig>(3)),
                    cudaErrorInvalidValue);
  EXPECT_AFTER_GOOD(cudaDeviceGetSharedMemConfig(&banks), cudaDeviceGetSharedMemConfig(nullptr),
                    cudaErrorInvalidValue);
  EXPECT_EQ(banks, cudaSharedMemBankSizeFourByte);
  EXPECT_OK(cudaDeviceSetSharedMemConfig(cudaSharedMemBankSizeDefault));
  EXPECT_OK(cudaCtxResetPersistingL2Cache());
}

TEST_F(Settings, TheProfilerStartsAndStopsInAnyOrder) {
  EXPECT_OK(cudaProfilerStop());
  EXPECT_OK(cudaProfilerStart());
  EXPECT_OK(cudaProfilerStart());
  EXPECT_OK(cudaProfilerStop());
}

TEST_F(Topology, ADeviceIsChosenByItsProperties) {
  cudaDeviceProp properties = {};
  int device = -1;
  EXPECT_OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT_AFTER_GOOD(cudaChooseDevice(&device, &properties), cudaChooseDevice(&device, nullptr),
                    cudaErrorInvalidValue);
  EXPECT_EQ(device, 0);
  EXPECT_STATUS(cudaChooseDevice(nullptr, &properties), cudaErrorInvalidValue);
}

TEST_F(Topology, OnlyRealDevicesAreValid) {
  int good[] = {0};
  int bad[] = {kNoDevice};
  EXPECT_AFTER_GOOD(cudaSetValidDevices(good, 1), cudaSetValidDevices(bad, 1),
                    cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaSetValidDevices(good, -1), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaSetValidDevices(nullptr, 1), cudaErrorInvalidValue);
  EXPECT_OK(cudaSetValidDevices(nullptr, 0));
}

TEST_F(Topology, ADeviceIsFoundByItsPciAddress) {
  cudaDeviceProp properties = {};
  EXPECT_OK(cudaGetDeviceProperties(&properties, 0));
  std::string text(20, 'x');
  EXPECT_STATUS(cudaDeviceGetPCIBusId(text.data(), 12, 0), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaDeviceGetPCIBusId(text.data(), 13, kNoDevice), cudaErrorInvalidDevice);
  EXPECT_AFTER_GOOD(cudaDeviceGetPCIBusId(text.data(), 13, 0),
                    cudaDeviceGetPCIBusId(nullptr, 13, 0), cudaErrorInvalidValue);
  EXPECT_EQ(text.substr(12), std::string("\0xxxxxxx", 8));
  EXPECT_EQ(std::stoi(text.substr(5, 2), nullptr, 16), properties.pciBusID);
  EXPECT_EQ(std::stoi(text.substr(8, 2), nullptr, 16), properties.pciDeviceID);
  int device = -1;
  EXPECT_AFTER_GOOD(cudaDeviceGetByPCIBusId(&device, text.c_str()),
                    cudaDeviceGetByPCIBusId(&device, "0000:fe:1f.0"), cudaErrorInvalidDevice);
  EXPECT_OK(cudaDeviceGetByPCIBusId(&device, text.substr(0, 10).c_str()));
  EXPECT_EQ(device, 0);
  for (const char* junk : {"junk", "", static_cast<const char*>(nullptr)}) {
    EXPECT_STATUS(cudaDeviceGetByPCIBusId(&device, junk), cudaErrorInvalidValue);
  }
}

TEST_F(Topology, ADeviceIsNotItsOwnPeer) {
  int value = -1;
  EXPECT_AFTER_GOOD(cudaDeviceCanAccessPeer(&value, 0, 0),
                    cudaDeviceCanAccessPeer(&value, 0, kNoDevice), cudaErrorInvalidDevice);
  EXPECT_EQ(value, 0);
  EXPECT_STATUS(cudaDeviceEnablePeerAccess(0, 0), cudaErrorPeerAccessUnsupported);
  EXPECT_STATUS(cudaDeviceEnablePeerAccess(0, 1), cudaErrorInvalidValue);
  EXPECT_STATUS(cudaDeviceEnablePeerAccess(kNoDevice, 0), cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaDeviceDisablePeerAccess(0), cudaErrorPeerAccessNotEnabled);
  EXPECT_STATUS(cudaDeviceDisablePeerAccess(kNoDevice), cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaDeviceGetP2PAttribute(&value, cudaDevP2PAttrAccessSupported, 0, 0),
                cudaErrorInvalidDevice);
  EXPECT_STATUS(cudaDeviceGetP2PAttribute(nullptr, cudaDevP2PAttrAccessSupported, 0, 0),
                cudaErrorInvalidValue);
}

struct Stream {
  Stream() { EXPECT_OK(cudaStreamCreate(&handle)); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { EXPECT_OK(cudaStreamDestroy(handle)); }

  [[nodiscard]] cudaStreamAttrValue Get(cudaStreamAttrID attribute) const {
    cudaStreamAttrValue value = {};
    EXPECT_OK(cudaStreamGetAttribute(handle, attribute, &value));
    return value;
  }

  cudaStream_t handle = nullptr;
};

struct Attribute {
  [[nodiscard]] cudaError_t Run() const { return cudaStreamSetAttribute(stream, id, &value); }

  cudaStream_t stream;
  cudaStreamAttrID id;
  cudaStreamAttrValue value = {};
};

TEST_F(StreamAttributes, EachStreamHasAnIdOfItsOwn) {
  const Stream first;
  const Stream second;
  const auto id = [](cudaStream_t stream) {
    unsigned long long number = 0;
    EXPECT_OK(cudaStreamGetId(stream, &number));
    return number;
  };
  EXPECT_EQ(id(first.handle), id(first.handle));
  EXPECT_NE(id(first.handle), id(second.handle));
  EXPECT_EQ(id(nullptr), id(cudaStreamLegacy));
  EXPECT_NE(id(nullptr), id(cudaStreamPerThread));
  EXPECT_STATUS(cudaStreamGetId(first.handle, nullptr), cudaErrorInvalidValue);
}

TEST_F(StreamAttributes, AreKeptAndCopied) {
  const Stream stream;
  const Stream copy;
  int priority = 99;
  EXPECT_OK(cudaStreamGetPriority(copy.handle, &priority));
  Attribute policy = {stream.handle, cudaStreamAttributeSynchronizationPolicy};
  policy.value.syncPolicy = cudaSyncPolicyYield;
  EXPECT_CHANGE_GIVES(policy, value.syncPolicy = Unknown<cudaSynchronizationPolicy>(5),
                      cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(policy, id = cudaLaunchAttributeCooperative, cudaErrorInvalidValue);
  Attribute map = {stream.handle, cudaStreamAttributeMemSyncDomainMap};
  map.value.memSyncDomainMap = {1, 0};
  EXPECT_CHANGE_GIVES(map, value.memSyncDomainMap.default_ = 5, cudaErrorInvalidValue);
  Attribute domain = {stream.handle, cudaStreamAttributeMemSyncDomain};
  domain.value.memSyncDomain = cudaLaunchMemSyncDomainRemote;
  EXPECT_CHANGE_GIVES(domain, value.priority = 2, cudaErrorInvalidValue);
  Attribute urgency = {stream.handle, cudaStreamAttributePriority};
  urgency.value.priority = -2;
  EXPECT_OK(urgency.Run());

  EXPECT_OK(cudaStreamCopyAttributes(copy.handle, stream.handle));
  EXPECT_EQ(copy.Get(policy.id).syncPolicy, cudaSyncPolicyYield);
  EXPECT_EQ(int{copy.Get(map.id).memSyncDomainMap.default_}, 1);
  EXPECT_EQ(copy.Get(domain.id).memSyncDomain, cudaLaunchMemSyncDomainRemote);
  EXPECT_EQ(copy.Get(urgency.id).priority, -2);
  EXPECT_OK(cudaStreamGetPriority(copy.handle, &priority));
  EXPECT_EQ(priority, -2);
  EXPECT_STATUS(cudaStreamGetAttribute(copy.handle, cudaLaunchAttributeCooperative, &policy.value),
                cudaErrorInvalidValue);
}

TEST_F(StreamAttributes, TheWindowIsKept) {
  const Stream stream;
  const DeviceMemory memory(4096);
  Attribute window = {stream.handle, cudaStreamAttributeAccessPolicyWindow};
  window.value.accessPolicyWindow = {memory.data(3), 1001, 0.3F, cudaAccessPropertyPersisting,
                                     cudaAccessPropertyStreaming};
  EXPECT_CHANGE_GIVES(window, value.accessPolicyWindow.num_bytes = size_t{1} << 40,
                      cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(window, value.accessPolicyWindow.hitRatio = 1.5F, cudaErrorInvalidValue);
  EXPECT_CHANGE_GIVES(window, value.accessPolicyWindow.missProp = cudaAccessPropertyPersisting,
                      cudaErrorInvalidValue);
  const cudaAccessPolicyWindow kept = stream.Get(window.id).accessPolicyWindow;
  EXPECT_EQ(kept.base_ptr, memory.data(3).value);
  EXPECT_EQ(kept.num_bytes, 1001U);
  EXPECT_EQ(kept.hitRatio, 0.3F);
  EXPECT_EQ(kept.hitProp, cudaAccessPropertyPersisting);
  EXPECT_EQ(kept.missProp, cudaAccessPropertyStreaming);
}

}  // namespace
}  // namespace gpuwire::conformance
