// --state_dir: the workers' scratch space, and each tenant's caches of compiled kernels.

#ifndef GPUWIRE_SERVER_GATEWAY_STATE_DIR_H_
#define GPUWIRE_SERVER_GATEWAY_STATE_DIR_H_

#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "proto/wire/owned_file.h"

namespace gpuwire::gateway {

// A worker is confined, and has told CUDA where its cache is, before its tenant is known. So a
// cache is lent: it is renamed into the worker's scratch folder, and back once the worker has gone.
// Thread-safe.
class StateDir {
 public:
  // In a worker's scratch folder.
  static constexpr char kCacheName[] = "jit-cache";

  // Creates it if need be, takes it for this server alone, and empties its scratch space.
  static absl::StatusOr<std::unique_ptr<StateDir>> Open(const std::string& path,
                                                        uint64_t bytes_for_each_tenant);

  std::string scratch() const { return path_ / "scratch"; }

  // Lends the tenant's newest cache, if it has one that is free. The end of the result takes back
  // what is there, and drops the tenant's oldest caches until the rest fit.
  std::shared_ptr<void> Lend(const std::string& tenant, const std::string& scratch);

 private:
  StateDir(std::filesystem::path path, wire::OwnedFile lock, uint64_t limit)
      : path_(std::move(path)), lock_(std::move(lock)), limit_(limit) {}

  void TakeBack(const std::filesystem::path& cache, const std::filesystem::path& shelf);

  const std::filesystem::path path_;
  const wire::OwnedFile lock_;
  const uint64_t limit_;
  std::mutex mutex_;  // Guards the tenants' folders.
};

}  // namespace gpuwire::gateway

#endif  // GPUWIRE_SERVER_GATEWAY_STATE_DIR_H_
