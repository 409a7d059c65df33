// Memory that the backends of several processes map, for IPC.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_SHARED_FILE_H_
#define GPUWIRE_SERVER_BACKEND_CPU_SHARED_FILE_H_

#include <sys/types.h>

#include <cstddef>
#include <cstdint>
#include <memory>

#include "common/cuda_api.h"

namespace gpuwire::cpu {

// An anonymous file. Another process of the same user can open it while this object lives.
class SharedFile {
 public:
  // The bytes of an IPC handle.
  struct Name {
    int32_t process;
    int32_t descriptor;
    uint64_t inode;
    uint64_t size;
    char unused[CUDA_IPC_HANDLE_SIZE - 24];
  };

  // Throws std::system_error if the host is out of descriptors.
  static std::shared_ptr<SharedFile> Create(size_t size);
  // As in CUDA, a process cannot open its own.
  static cudaError_t Open(const Name& name, std::shared_ptr<SharedFile>& file);

  explicit SharedFile(int descriptor) : descriptor_(descriptor) {}
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile();

  [[nodiscard]] int descriptor() const { return descriptor_; }
  [[nodiscard]] Name name() const;

 private:
  const int descriptor_;
};

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_SHARED_FILE_H_
