// Memory that the backends of several processes map, for IPC.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_SHARED_FILE_H_
#define GPUWIRE_SERVER_BACKEND_CPU_SHARED_FILE_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "common/cuda_api.h"

namespace gpuwire::cpu {

// A file in TMPDIR whose name nobody can guess. While this object lives, a process of the same user
// can open it, if its own TMPDIR is the same or beside it.
class SharedFile {
 public:
  // The bytes of an IPC handle.
  struct Name {
    int32_t process;
    uint32_t unused;
    uint64_t id;
    uint64_t size;
    char folder[CUDA_IPC_HANDLE_SIZE - 24];  // The last part of its maker's TMPDIR.
  };

  // Throws std::system_error if the host has no room for it.
  static std::shared_ptr<SharedFile> Create(size_t size);
  // As in CUDA, a process cannot open its own.
  static cudaError_t Open(const Name& name, std::shared_ptr<SharedFile>& file);

  SharedFile(const Name& name, int flags);
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] Name name() const { return name_; }

 private:
  const Name name_;
  const int descriptor_;
};

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_SHARED_FILE_H_
