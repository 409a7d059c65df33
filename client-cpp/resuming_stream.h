// One of a session's streams over gRPC, which goes on when its connection breaks.

#ifndef GPUWIRE_CLIENT_CPP_RESUMING_STREAM_H_
#define GPUWIRE_CLIENT_CPP_RESUMING_STREAM_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "client-cpp/fuse.h"
#include "proto/wire/channel.h"
#include "proto/wire/grpc_bytes.h"
#include "proto/wire/receipts.h"

namespace gpuwire::client {

// Each message arrives once and in order. Any thread may write or cancel, and one must keep
// reading: that one connects again, while writers wait.
class ResumingStream {
 public:
  // The Run stream. Its first exchange is the hello and the welcome, and Begin follows that.
  explicit ResumingStream(wire::Endpoint server);
  // A Transfer stream. Stripes count from 1.
  ResumingStream(wire::Endpoint server, const v1::Welcome& welcome, int stripe);
  ResumingStream(const ResumingStream&) = delete;
  ResumingStream& operator=(const ResumingStream&) = delete;
  ~ResumingStream();

  // Connects, before any write or read.
  void Open();
  // `on_draining` is called on the reading thread, with the time that the session has left.
  void Begin(const v1::Welcome& welcome,
             std::function<void(std::chrono::milliseconds)> on_draining);

  // Sends both as one message. `lent` must stay as it is until Release. False if it has ended.
  bool Write(std::string head, std::string_view lent = {});
  // Copies what has been lent and may have to be sent again.
  void Release();

  // False at the end, for which status() then gives the reason.
  bool Read(std::vector<grpc::Slice>& message);
  const grpc::Status& status() const { return status_; }

  // Tells the server not to wait for the client's return. It goes on until it breaks.
  void ForgoResumption() { SayGoodbye(/*close=*/false); }
  // Ends the session, and the stream within a second.
  void Close() { resumable_ ? SayGoodbye(/*close=*/true) : Cancel(); }
  // Ends the stream at once.
  void Cancel();

 private:
  using Clock = Fuse::Clock;

  struct Attempt {
    std::shared_ptr<grpc::Channel> channel;
    grpc::ClientContext context;
    std::unique_ptr<wire::ClientStream> stream;
  };

  struct Sent {
    grpc::Slice head;
    std::string_view data;
    std::string copy = {};  // What `data` views, once it is no longer lent.
  };

  void Connect();
  void Interrupt();
  void SayGoodbye(bool close);
  bool SendReceipt(std::string before = "");
  void AllowSilence();
  bool Accept(const grpc::ByteBuffer& buffer);
  void Trim();
  bool Recover();
  bool Resume(Clock::time_point deadline);

  const wire::Endpoint server_;
  const int stripe_ = 0;
  v1::Welcome welcome_;
  std::atomic<bool> resumable_ = false;
  std::function<void(std::chrono::milliseconds)> on_draining_;
  std::atomic<uint64_t> received_ = 0;
  std::atomic<uint64_t> confirmed_ = 0;
  uint64_t untold_cost_ = 0;  // These two are the reader's.
  grpc::Status status_;

  std::timed_mutex writing_;  // Guards these, and is held while the reader connects again.
  wire::Unconfirmed<Sent> sent_;
  std::string spare_;  // New memory would have to be faulted in for each copy.
  uint64_t attempts_ = 0;
  bool ended_ = false;

  std::mutex mutex_;
  std::condition_variable closed_;
  std::unique_ptr<Attempt> attempt_;  // Changed under both mutexes.
  std::atomic<bool> last_ = false;    // Set under mutex_.
  std::atomic<bool> closing_ = false;
  std::atomic<bool> cancelled_ = false;

  Fuse fuse_{[this] { Interrupt(); }};
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_RESUMING_STREAM_H_
