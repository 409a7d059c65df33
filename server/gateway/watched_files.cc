#include "server/gateway/watched_files.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "proto/wire/text_file.h"
#include "server/log.h"

namespace gpuwire::gateway {

using absl::StrCat;

absl::Status WatchedFiles::Load() {
  tried_ = seen_ = Read();
  const absl::Status status = tried_.ok() ? apply_(*tried_) : tried_.status();
  return status.ok() ? status : absl::InvalidArgumentError(StrCat(flags_, ": ", status.message()));
}

void WatchedFiles::Poll() {
  if (!std::ranges::all_of(paths_, wire::CanReadAgain)) return;
  const Texts before = std::exchange(seen_, Read());
  if (seen_ != before || seen_ == tried_) return;
  tried_ = seen_;
  const absl::Status status = tried_.ok() ? apply_(*tried_) : tried_.status();
  if (status.ok()) {
    LogInfo(StrCat(flags_, ": reloaded"));
  } else {
    LogError(StrCat(flags_, ": not reloaded, so the last good one stays: ", status.message()));
  }
}

WatchedFiles::Texts WatchedFiles::Read() const {
  std::vector<std::string> texts;
  for (const std::string& path : paths_) {
    absl::StatusOr<std::string> text = path.empty() ? std::string() : wire::ReadTextFile(path);
    if (!text.ok()) return text.status();
    texts.push_back(*std::move(text));
  }
  return texts;
}

}  // namespace gpuwire::gateway
