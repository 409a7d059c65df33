#include "server/backend/cpu/shared_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <string>
#include <system_error>

#include "server/backend/cpu/runtime.h"

namespace gpuwire::cpu {
namespace {

// A confined process cannot reach another's anonymous files through /proc.
std::filesystem::path OwnFolder() {
  const char* variable = std::getenv("TMPDIR");
  return (std::filesystem::path(variable == nullptr ? "/tmp" : variable) / "").parent_path();
}

std::string PathOf(const SharedFile::Name& name) {
  const std::string folder(name.folder, strnlen(name.folder, sizeof name.folder));
  return OwnFolder().parent_path() / folder / ("gpuwire-ipc-" + std::to_string(name.id));
}

}  // namespace

std::shared_ptr<SharedFile> SharedFile::Create(size_t size) {
  Name name = {.process = getpid(), .unused = 0, .id = 0, .size = size, .folder = {}};
  OwnFolder().filename().string().copy(name.folder, sizeof name.folder);
  if (getentropy(&name.id, sizeof name.id) != 0) {
    throw std::system_error(errno, std::generic_category());
  }
  auto file = std::make_shared<SharedFile>(name, O_CREAT | O_EXCL);
  const int error = file->descriptor_ < 0
                        ? errno
                        : posix_fallocate(file->descriptor_, 0, static_cast<off_t>(size));
  if (error != 0) throw std::system_error(error, std::generic_category());
  return file;
}

cudaError_t SharedFile::Open(const Name& name, std::shared_ptr<SharedFile>& file) {
  if (name.process == getpid()) {
    return Fail(cudaErrorDeviceUninitialized, "the handle is this session's own");
  }
  file = std::make_shared<SharedFile>(name, 0);
  if (name.size != 0 && lseek(file->descriptor_, 0, SEEK_END) == static_cast<off_t>(name.size)) {
    return cudaSuccess;
  }
  return InvalidValue("what the handle names is gone");
}

SharedFile::SharedFile(const Name& name, int flags)
    : name_(name), descriptor_(open(PathOf(name).c_str(), O_RDWR | O_CLOEXEC | flags, 0600)) {}

SharedFile::~SharedFile() {
  if (name_.process == getpid()) unlink(PathOf(name_).c_str());
  close(descriptor_);
}

}  // namespace gpuwire::cpu
