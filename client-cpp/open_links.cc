#include "client-cpp/open_links.h"

#include <cstdlib>

#include "client-cpp/resuming_stream.h"

namespace gpuwire::client {

OpenLinks& OpenLinks::Get() {
  // Registered after gRPC has started, so it runs before anything of gRPC's is taken down.
  static OpenLinks& links = []() -> OpenLinks& {
    std::atexit([] { Get().ForgoResumption(); });
    return *new OpenLinks();
  }();
  return links;
}

void OpenLinks::Add(ResumingStream& stream) {
  const std::scoped_lock lock(mutex_);
  streams_.insert(&stream);
}

void OpenLinks::Remove(ResumingStream& stream) {
  const std::scoped_lock lock(mutex_);
  streams_.erase(&stream);
}

void OpenLinks::ForgoResumption() {
  if (getpid() != owner_) return;  // A child of fork shares its parent's connections.
  const std::scoped_lock lock(mutex_);
  for (ResumingStream* stream : streams_) stream->ForgoResumption();
}

}  // namespace gpuwire::client
