// What the calls of a session share. Every member is thread-safe.

#ifndef GPUWIRE_SERVER_WORKER_SESSION_STATE_H_
#define GPUWIRE_SERVER_WORKER_SESSION_STATE_H_

#include <cstdint>
#include <vector>

#include "proto/wire/spec.h"
#include "server/backend/backend.h"
#include "server/worker/device_memory.h"
#include "server/worker/exports.h"
#include "server/worker/objects.h"
#include "server/worker/same_host.h"
#include "server/worker/staging.h"
#include "server/worker/stops.h"
#include "server/worker/transfers.h"

namespace gpuwire::worker {

struct SessionState {
  SessionState(const Backend& backend, Transfers& transfers, Responder& responder, int exports_file)
      : backend(backend),
        transfers(transfers),
        staging(backend),
        shared(memory, responder),
        downloads(backend, memory, responder),
        stops(backend, memory, shared, downloads, responder),
        exports(exports_file) {
    for (const wire::FunctionSpec& function : wire::Functions()) {
      functions.push_back(backend.Find(function.name));
    }
  }

  const Backend& backend;
  Transfers& transfers;
  SameHost* same_host = nullptr;  // Set before the first call, if the client is on this host.
  std::vector<void*> functions;   // Indexed like wire::Functions(). Null if the backend lacks it.
  ObjectTable objects;
  DeviceMemory memory;
  Staging staging;
  SharedMemory shared;
  PinnedDownloads downloads;
  Stops stops;
  Exports exports;
};

}  // namespace gpuwire::worker

#endif  // GPUWIRE_SERVER_WORKER_SESSION_STATE_H_
