// One way for TransferRequests and TransferResponses: a gRPC stream on a connection of its own, or
// the rings of the same-host path.

#ifndef GPUWIRE_CLIENT_CPP_CHUNK_PIPE_H_
#define GPUWIRE_CLIENT_CPP_CHUNK_PIPE_H_

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "proto/wire/channel.h"
#include "proto/wire/lanes.h"

namespace gpuwire::v1 {
class Welcome;
}  // namespace gpuwire::v1

namespace gpuwire::client {

// Any thread may write or cancel, and one may read.
class ChunkPipe {
 public:
  static std::unique_ptr<ChunkPipe> OverGrpc(const wire::Endpoint& server,
                                             const v1::Welcome& welcome, int stripe);
  // It ends when the lanes close.
  static std::unique_ptr<ChunkPipe> OverLanes(wire::Lanes& lanes);

  virtual ~ChunkPipe() = default;

  // Sends both as one message. `data` must stay as it is until Release. False if it has broken.
  virtual bool Write(std::string header, std::string_view data = {}) = 0;
  virtual void Release() = 0;
  // The next message, in parts that last until the next read. False at the end.
  virtual bool Read(std::vector<std::string_view>& parts) = 0;
  virtual void Cancel() = 0;
  // After Cancel, for the reader: why it has ended.
  virtual std::string Finish() = 0;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CHUNK_PIPE_H_
