#include "proto/wire/text_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "absl/strings/strip.h"
#include "proto/wire/owned_file.h"

namespace gpuwire::wire {

absl::StatusOr<std::string> ReadTextFile(const std::string& path) {
  const OwnedFile file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) return absl::ErrnoToStatus(errno, "cannot read " + path);
  std::string text;
  char buffer[4096];
  while (const ssize_t size = read(file.get(), buffer, sizeof buffer)) {
    if (size < 0 && errno != EINTR) return absl::ErrnoToStatus(errno, "cannot read " + path);
    if (size > 0) text.append(buffer, size);
    if (text.size() > 4 << 20) return absl::InvalidArgumentError(path + " is larger than 4 MiB");
  }
  if (text.find('\0') != std::string::npos) {
    return absl::InvalidArgumentError(path + " is binary or UTF-16; it must be text in UTF-8");
  }
  return std::string(absl::StripPrefix(text, "\xEF\xBB\xBF"));
}

bool CanReadAgain(const std::string& path) {
  struct stat info = {};
  return stat(path.c_str(), &info) != 0 || S_ISREG(info.st_mode);
}

}  // namespace gpuwire::wire
