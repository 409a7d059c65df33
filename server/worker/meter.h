// Counts what the session does, for the gateway's metrics.

#ifndef GPUWIRE_SERVER_WORKER_METER_H_
#define GPUWIRE_SERVER_WORKER_METER_H_

#include <cstdint>

#include "proto/wire/spec.h"
#include "server/worker_contract.h"

// A worker serves one session, so these are plain functions. Thread-safe after Attach.
namespace gpuwire::worker::meter {

// Takes the file of the session's MeterPage, and closes it.
void Attach(int file);

// On CLOCK_MONOTONIC, in nanoseconds.
uint64_t Now();

void CountCall(uint32_t operation, bool waits);
// Of a call that waits: the time before it started, and from then on.
void CountQueueTime(uint64_t nanoseconds);
void CountRunTime(uint64_t nanoseconds);
void CountFailure(uint32_t operation, int status, bool deferred);
void CountBytes(bool upload, uint64_t bytes);
// For a resource that the gateway is not told of.
void CountEntry(const LedgerEntry& entry);

}  // namespace gpuwire::worker::meter

#endif  // GPUWIRE_SERVER_WORKER_METER_H_
