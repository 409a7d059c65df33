#include "server/worker/responder.h"

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/protocol.h"
#include "server/worker/lifeline.h"

namespace gpuwire::worker {

void Responder::Send(v1::RunResponse& response) {
  const std::scoped_lock lock(mutex_);
  response.set_sequence(++sequence_);
  response.set_acknowledged(acknowledged_);
  if (!ring_.Write(response.SerializeAsString())) ProtocolError("a reply is too large to send");
}

void Responder::Acknowledge(uint64_t call, uint64_t request_bytes) {
  acknowledged_.store(call, std::memory_order_release);
  untold_cost_ += wire::kCallOverhead + request_bytes;
  if (untold_cost_ < wire::kCallWindowBytes / 8) return;
  untold_cost_ = 0;
  v1::RunResponse response;
  Send(response);
}

}  // namespace gpuwire::worker
