// A process-wide setting of gRPC's that cuts a round trip to a fraction.

#ifndef GPUWIRE_PROTO_WIRE_GRPC_TUNING_H_
#define GPUWIRE_PROTO_WIRE_GRPC_TUNING_H_

namespace gpuwire::wire {

// Makes the thread that waits for a message poll the socket itself, instead of having gRPC's own
// threads hand the message over. Has no effect after any other call into gRPC, or if the user has
// set GRPC_EXPERIMENTS. Not thread-safe.
void PollInCallingThreads();

}  // namespace gpuwire::wire

#endif  // GPUWIRE_PROTO_WIRE_GRPC_TUNING_H_
