// Device memory that several processes map.

#include <sys/mman.h>

#include <any>
#include <bit>
#include <cstring>
#include <map>
#include <mutex>

#include "server/backend/cpu/runtime.h"
#include "server/backend/cpu/shared_file.h"

namespace gpuwire::cpu {
namespace {

struct Import {
  void* start;
  int opens;
};

struct Sharing {
  std::mutex mutex;
  std::map<uint64_t, Import> imports;  // By their files' ids.
};

Sharing& TheSharing() {
  static auto* const sharing = new Sharing;
  return *sharing;
}

const bool kForgets = OnReset([] { TheSharing().imports.clear(); });

// Puts the pages of a new file, with the same bytes, in place of the block's own.
cudaError_t MoveToFile(MemoryPool::Block& block) {
  GPUWIRE_CPU_TRY(Wait(PendingInDevice()));
  const std::shared_ptr<SharedFile> file = SharedFile::Create(block.size);
  void* pages =
      mmap(nullptr, block.size, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor(), 0);
  if (pages == MAP_FAILED) return Fail(cudaErrorMemoryAllocation, "the host cannot map a copy");
  std::memcpy(pages, block.start, block.size);
  if (mremap(pages, block.size, block.size, MREMAP_MAYMOVE | MREMAP_FIXED, block.start) ==
      MAP_FAILED) {
    munmap(pages, block.size);
    return Fail(cudaErrorMemoryAllocation, "the host cannot move the copy into place");
  }
  block.note = file;
  return cudaSuccess;
}

}  // namespace

extern "C" {

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer) {
  return Guarded([&] {
    const auto block = MemoryPool::Device().Find(pointer);
    const std::scoped_lock lock(TheSharing().mutex);
    if (block && !block->note.has_value()) GPUWIRE_CPU_TRY(MoveToFile(*block));
    const auto* file = block ? std::any_cast<std::shared_ptr<SharedFile>>(&block->note) : nullptr;
    if (file == nullptr) return InvalidValue("the pointer is not from cudaMalloc");
    return Answer<cudaError_t>(handle, std::bit_cast<cudaIpcMemHandle_t>((*file)->name()));
  });
}

cudaError_t cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags) {
  return Guarded([&] {
    if (pointer == nullptr || flags > cudaIpcMemLazyEnablePeerAccess) {
      return InvalidValue("a null pointer for the result, or unknown flags");
    }
    const auto name = std::bit_cast<SharedFile::Name>(handle);
    std::shared_ptr<SharedFile> file;
    GPUWIRE_CPU_TRY(SharedFile::Open(name, file));
    const std::scoped_lock lock(TheSharing().mutex);
    Import& import = TheSharing().imports[name.id];
    if (import.opens == 0)
      import.start = MemoryPool::Device().Allocate(name.size, file->descriptor());
    if (import.start == nullptr) return Fail(cudaErrorMemoryAllocation, "the host cannot map it");
    ++import.opens;
    *pointer = import.start;
    return cudaSuccess;
  });
}

cudaError_t cudaIpcCloseMemHandle(void* pointer) {
  return Guarded([&] {
    const std::scoped_lock lock(TheSharing().mutex);
    for (auto& [id, import] : TheSharing().imports) {
      if (import.start != pointer || import.opens == 0) continue;
      if (--import.opens != 0) return cudaSuccess;
      TheSharing().imports.erase(uint64_t{id});
      return Free(MemoryPool::Device(), pointer);
    }
    return InvalidValue("the pointer is not from cudaIpcOpenMemHandle");
  });
}

}  // extern "C"
}  // namespace gpuwire::cpu
