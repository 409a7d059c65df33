#include "server/backend/cpu/shared_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {

std::shared_ptr<SharedFile> SharedFile::Create(size_t size) {
  auto file = std::make_shared<SharedFile>(memfd_create("gpuwire-ipc", MFD_CLOEXEC));
  if (ftruncate(file->descriptor_, static_cast<off_t>(size)) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  return file;
}

cudaError_t SharedFile::Open(const Name& name, std::shared_ptr<SharedFile>& file) {
  if (name.process == getpid()) {
    return Fail(cudaErrorDeviceUninitialized, "the handle is this session's own");
  }
  const std::string path =
      "/proc/" + std::to_string(name.process) + "/fd/" + std::to_string(name.descriptor);
  file = std::make_shared<SharedFile>(open(path.c_str(), O_RDWR | O_CLOEXEC));
  const Name found = file->name();
  if (found.size != 0 && found.inode == name.inode && found.size == name.size) return cudaSuccess;
  return InvalidValue("what the handle names is gone");
}

SharedFile::~SharedFile() { close(descriptor_); }

SharedFile::Name SharedFile::name() const {
  struct stat status = {};
  fstat(descriptor_, &status);
  return {getpid(), descriptor_, status.st_ino, static_cast<uint64_t>(status.st_size), {}};
}

}  // namespace gpuwire::cpu
