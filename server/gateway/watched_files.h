// Files whose changes take effect without a restart.

#ifndef GPUWIRE_SERVER_GATEWAY_WATCHED_FILES_H_
#define GPUWIRE_SERVER_GATEWAY_WATCHED_FILES_H_

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"

namespace gpuwire::gateway {

// It compares contents, so it does not matter how a file is replaced. For one thread.
class WatchedFiles {
 public:
  // Gets each file's text. If it fails, it must have changed nothing.
  using Apply = std::function<absl::Status(const std::vector<std::string>&)>;

  // `flags` starts every message. An empty path stands for an empty file.
  WatchedFiles(std::string flags, std::vector<std::string> paths, Apply apply)
      : flags_(std::move(flags)), paths_(std::move(paths)), apply_(std::move(apply)) {}

  // The first reading.
  absl::Status Load();

  // Applies a change once two polls in a row have seen it, as a file may be half written. It logs
  // the outcome.
  void Poll();

 private:
  using Texts = absl::StatusOr<std::vector<std::string>>;

  Texts Read() const;

  std::string flags_;
  std::vector<std::string> paths_;
  Apply apply_;
  Texts seen_;
  Texts tried_;
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_WATCHED_FILES_H_
