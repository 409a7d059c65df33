// How a client reaches a server.

#ifndef GPUWIRE_PROTO_WIRE_CHANNEL_H_
#define GPUWIRE_PROTO_WIRE_CHANNEL_H_

#include <memory>

#include "proto/wire/endpoint.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace gpuwire::wire {

// A channel with a connection of its own, which notices within 20 seconds that its peer is gone.
// Its calls carry the endpoint's token.
std::shared_ptr<grpc::Channel> OpenChannel(const Endpoint& endpoint);

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_CHANNEL_H_
