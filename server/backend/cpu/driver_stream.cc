// The driver's streams and events, and the current context's settings.

#include <atomic>
#include <bit>
#include <chrono>
#include <thread>

#include "server/backend/cpu/driver.h"

namespace gpuwire::cpu {
namespace {

// Only the built-in streams need a current context.
template <typename Body>
CUresult OnStream(CUstream stream, const Body& body) {
  const bool built_in =
      stream == nullptr || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  return built_in ? InContext(body) : AsDriver(body());
}

// Queues `work` on a word of memory, which stays mapped for it.
template <typename Word, typename Work>
CUresult WithWord(CUstream handle, CUdeviceptr address, const Work& work) {
  return OnStream(handle, [&] {
    return WithStream(handle, [&](const StreamRef& stream) {
      auto* const word = std::bit_cast<Word*>(address);
      if (address % sizeof(Word) != 0 || DeviceRoomAt(word) < sizeof(Word)) {
        return InvalidValue("the address is not that of an aligned word of device memory");
      }
      Enqueue(stream, [=, device = MemoryPool::Device().Find(word),
                       pinned = MemoryPool::Pinned().Find(word)] { work(std::atomic_ref(*word)); });
      return cudaSuccess;
    });
  });
}

template <typename Word>
CUresult Write(CUstream stream, CUdeviceptr address, Word value, unsigned flags) {
  if (flags != 0) return AsDriver(InvalidValue("the flags must be 0"));
  return WithWord<Word>(stream, address, [=](std::atomic_ref<Word> word) { word = value; });
}

template <typename Word>
bool Satisfies(Word word, Word value, unsigned comparison) {
  switch (comparison) {
    case CU_STREAM_WAIT_VALUE_GEQ:  // It allows for a counter that wraps.
      return static_cast<std::make_signed_t<Word>>(word - value) >= 0;
    case CU_STREAM_WAIT_VALUE_EQ:
      return word == value;
    case CU_STREAM_WAIT_VALUE_AND:
      return (word & value) != 0;
    default:
      return static_cast<Word>(~(word | value)) != 0;
  }
}

template <typename Word>
CUresult Await(CUstream stream, CUdeviceptr address, Word value, unsigned flags) {
  if ((flags & ~CU_STREAM_WAIT_VALUE_FLUSH) > CU_STREAM_WAIT_VALUE_NOR)
    return AsDriver(InvalidValue("unknown flags"));
  if (flags > CU_STREAM_WAIT_VALUE_NOR)
    return Fail(CUDA_ERROR_NOT_SUPPORTED, "the device cannot flush remote writes");
  return WithWord<Word>(stream, address, [=](std::atomic_ref<Word> word) {
    while (!Satisfies<Word>(word, value, flags))
      std::this_thread::sleep_for(std::chrono::microseconds(200));
  });
}

}  // namespace

extern "C" {

CUresult cuCtxGetDevice(CUdevice* device) {
  return InContext([&] { return cudaGetDevice(device); });
}

CUresult cuCtxSynchronize() { return InContext(cudaDeviceSynchronize); }

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return InContext([&] { return cudaDeviceSetLimit(std::bit_cast<cudaLimit>(limit), value); });
}

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return InContext([&] { return cudaDeviceGetLimit(value, std::bit_cast<cudaLimit>(limit)); });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache cache) {
  return InContext([&] { return cudaDeviceSetCacheConfig(std::bit_cast<cudaFuncCache>(cache)); });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* cache) {
  return InContext(
      [&] { return cudaDeviceGetCacheConfig(reinterpret_cast<cudaFuncCache*>(cache)); });
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks) {
  return InContext(
      [&] { return cudaDeviceSetSharedMemConfig(std::bit_cast<cudaSharedMemConfig>(banks)); });
}

CUresult cuCtxGetSharedMemConfig(CUsharedconfig* banks) {
  return InContext(
      [&] { return cudaDeviceGetSharedMemConfig(reinterpret_cast<cudaSharedMemConfig*>(banks)); });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return InContext([&] { return cudaDeviceGetStreamPriorityRange(least, greatest); });
}

CUresult cuCtxResetPersistingL2Cache() { return InContext(cudaCtxResetPersistingL2Cache); }

CUresult cuProfilerStart() { return InContext(cudaProfilerStart); }

CUresult cuProfilerStop() { return InContext(cudaProfilerStop); }

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return InContext([&] { return cudaStreamCreateWithFlags(stream, flags); });
}

CUresult cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority) {
  return InContext([&] { return cudaStreamCreateWithPriority(stream, flags, priority); });
}

CUresult cuStreamDestroy(CUstream stream) { return AsDriver(cudaStreamDestroy(stream)); }

CUresult cuStreamSynchronize(CUstream stream) {
  return OnStream(stream, [&] { return cudaStreamSynchronize(stream); });
}

CUresult cuStreamQuery(CUstream stream) {
  return OnStream(stream, [&] { return cudaStreamQuery(stream); });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return OnStream(stream, [&] { return cudaStreamWaitEvent(stream, event, flags); });
}

CUresult cuStreamGetFlags(CUstream stream, unsigned* flags) {
  return OnStream(stream, [&] { return cudaStreamGetFlags(stream, flags); });
}

CUresult cuStreamGetPriority(CUstream stream, int* priority) {
  return OnStream(stream, [&] { return cudaStreamGetPriority(stream, priority); });
}

CUresult cuStreamGetId(CUstream stream, unsigned long long* id) {
  return OnStream(stream, [&] { return cudaStreamGetId(stream, id); });
}

// The two APIs lay the value out alike.
CUresult cuStreamSetAttribute(CUstream stream, CUstreamAttrID attribute,
                              const CUstreamAttrValue* value) {
  return OnStream(stream, [&] {
    return cudaStreamSetAttribute(stream, std::bit_cast<cudaStreamAttrID>(attribute),
                                  reinterpret_cast<const cudaStreamAttrValue*>(value));
  });
}

CUresult cuStreamGetAttribute(CUstream stream, CUstreamAttrID attribute, CUstreamAttrValue* value) {
  return OnStream(stream, [&] {
    return cudaStreamGetAttribute(stream, std::bit_cast<cudaStreamAttrID>(attribute),
                                  reinterpret_cast<cudaStreamAttrValue*>(value));
  });
}

CUresult cuStreamCopyAttributes(CUstream stream, CUstream from) {
  return OnStream(stream, [&] { return cudaStreamCopyAttributes(stream, from); });
}

CUresult cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                              unsigned flags) {
  return Write(stream, address, value, flags);
}

CUresult cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                              unsigned flags) {
  return Write(stream, address, value, flags);
}

CUresult cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value,
                             unsigned flags) {
  return Await(stream, address, value, flags);
}

CUresult cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value,
                             unsigned flags) {
  return Await(stream, address, value, flags);
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return InContext([&] { return cudaEventCreateWithFlags(event, flags); });
}

CUresult cuEventDestroy(CUevent event) { return AsDriver(cudaEventDestroy(event)); }

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return OnStream(stream, [&] { return cudaEventRecord(event, stream); });
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return OnStream(stream, [&] { return cudaEventRecordWithFlags(event, stream, flags); });
}

CUresult cuEventQuery(CUevent event) { return AsDriver(cudaEventQuery(event)); }

CUresult cuEventSynchronize(CUevent event) { return AsDriver(cudaEventSynchronize(event)); }

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return AsDriver(cudaEventElapsedTime(milliseconds, start, end));
}

}  // extern "C"

}  // namespace gpuwire::cpu
