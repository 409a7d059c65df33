// The call stream of one session: batches out, replies in.

#ifndef GPUWIRE_CLIENT_CPP_CALL_LINK_H_
#define GPUWIRE_CLIENT_CPP_CALL_LINK_H_

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/status.h"
#include "client-cpp/exchange.h"
#include "client-cpp/handles.h"
#include "client-cpp/resuming_stream.h"
#include "client-cpp/same_host.h"
#include "client-cpp/settings.h"
#include "client-cpp/shapes.h"
#include "gpuwire/v1/session.pb.h"
#include "proto/wire/grpc_tuning.h"
#include "proto/wire/spec.h"

namespace gpuwire::client {

// What must be undone if a call fails after it has returned.
struct Ticket {
  const wire::FunctionSpec* function = nullptr;  // Null for a notice.
  std::shared_ptr<KnownShape> shape = nullptr;
  Targets targets = {};
  uint64_t stop = 0;
};

// Thread-safe. Once lost it stays lost, and every wait on it ends.
class CallLink {
 public:
  // All are called on the link's own thread, before any reply that follows is delivered.
  struct Listener {
    std::function<void(const Ticket&, const v1::CallStatus&)> on_deferred_failure;
    // For patches and stops. False if they make no sense.
    std::function<bool(const v1::RunResponse&)> on_response;
    std::function<void(const std::string& reason)> on_loss;
    std::function<void(std::chrono::milliseconds left)> on_draining;
  };

  CallLink(wire::Endpoint server, Listener listener)
      : listener_(std::move(listener)), stream_(std::move(server)) {}
  CallLink(const CallLink&) = delete;
  CallLink& operator=(const CallLink&) = delete;
  ~CallLink();

  // Ends the session without reporting a loss, as the destructor does.
  void BeginClosing();

  // Takes at most four seconds to reach the server. Nothing else may be called unless it has
  // succeeded.
  absl::Status Connect(const Settings& settings);

  const v1::Welcome& welcome() const { return welcome_; }
  // Null if calls go over gRPC.
  SameHost* same_host() const { return same_host_.get(); }
  bool poisoned() const { return poisoned_; }
  uint64_t call_count() const { return call_count_; }
  uint64_t wait_count() const { return wait_count_; }

  // Queues a call, waiting for room in the window, and gives its sequence number: zero if the link
  // is lost. `exchange` is null for a pipelined call. `numbered` runs before the call can leave.
  uint64_t Issue(v1::Call call, Ticket ticket, std::shared_ptr<Exchange> exchange,
                 const std::function<void(uint64_t)>& numbered = nullptr);

  // Takes part of the session's allowance for uploads. It returns with that call's reply.
  uint64_t TakeEagerBytes(uint64_t size);

  // Gives up on the session, unless the server has another reason for its end.
  void Abandon(const std::string& reason);
  // Waits until the link is lost, which the caller knows to be under way.
  std::string loss_reason();

 private:
  struct Unacknowledged {
    uint64_t cost;
    Ticket ticket;
  };
  struct Unanswered {
    std::shared_ptr<Exchange> exchange;
    Ticket ticket;
    uint64_t eager_bytes;
  };

  void Receive(const Settings& settings);
  bool Read(std::string& message);
  bool Ask(const v1::RunRequest& request, v1::RunResponse& response);
  bool Greet(const Settings& settings);
  absl::Status NegotiateSameHost(const Settings& settings);
  void ReceiveOnSameHost();
  bool Deliver(const std::string& message, v1::RunResponse& response);
  void Handle(v1::RunResponse& response);
  void Lose(const grpc::Status& status);
  void SendWhileIdle();
  void Flush(std::unique_lock<std::mutex>& lock);

  const Listener listener_;
  ResumingStream stream_;
  std::vector<grpc::Slice> slices_;  // The receiver's.
  wire::Expectation expectation_;
  v1::Welcome welcome_;
  std::unique_ptr<SameHost> same_host_;
  std::atomic<int> awaited_ = 0;         // The size of unanswered_.
  std::atomic<bool> has_calls_ = false;  // Whether batch_ has any.
  std::atomic<bool> stream_ended_ = false;
  std::atomic<bool> poisoned_ = false;
  std::atomic<uint64_t> call_count_ = 0;
  std::atomic<uint64_t> wait_count_ = 0;

  std::mutex mutex_;  // Guards the rest.
  std::condition_variable changed_;
  std::condition_variable has_batch_;
  bool answered_ = false;
  bool welcomed_ = false;
  bool closing_ = false;
  bool writing_ = false;
  absl::Status loss_;
  std::string abandon_reason_;
  absl::Status refusal_;  // Why the session cannot have the transport that it must.
  v1::RunRequest batch_;
  v1::RunRequest sending_;  // These two are the writer's.
  std::string message_;
  uint64_t issued_ = 0;
  uint64_t acknowledged_ = 0;
  uint64_t last_response_ = 0;
  uint64_t window_used_ = 0;
  uint64_t eager_used_ = 0;
  std::deque<Unacknowledged> unacknowledged_;  // From acknowledged_ + 1 on.
  std::map<uint64_t, Unanswered> unanswered_;

  std::thread receiver_;
  std::thread sender_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_CALL_LINK_H_
