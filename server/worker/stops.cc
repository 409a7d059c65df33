#include "server/worker/stops.h"

#include <thread>

#include "gpuwire/v1/session.pb.h"
#include "proto/wire/c_function.h"
#include "server/worker/lifeline.h"

namespace gpuwire::worker {

cudaError_t Stops::Enqueue(uint64_t id, cudaStream_t stream, std::optional<MirrorRows> upload) {
  std::unique_lock lock(mutex_);
  const auto [stop, fresh] = stops_.try_emplace(id, Stop{this, id, upload});
  if (!fresh) ProtocolError("a stop's number is in use");
  lock.unlock();
  // Unlike a host function, this runs after a fault too.
  const cudaError_t status = backend_.cudaStreamAddCallback(
      stream,
      [](cudaStream_t /*stream*/, cudaError_t reached, void* data) {
        const Stop& self = *static_cast<Stop*>(data);
        self.stops->Hold(self, reached);
      },
      &stop->second, 0);
  lock.lock();
  if (status != cudaSuccess) stops_.erase(id);
  return status;
}

void Stops::RunFunction(uint64_t function) {
  std::unique_lock lock(mutex_);
  while (stops_.contains(next_own_id_)) ++next_own_id_;
  const uint64_t id = next_own_id_++;
  const Stop& stop = stops_[id] = {this, id, std::nullopt, function};
  lock.unlock();
  Hold(stop, cudaSuccess);
}

void Stops::Hold(const Stop& stop, cudaError_t status) {
  // A callback may not call CUDA, but another thread may.
  if (downloads_.pending()) std::jthread([&] { downloads_.SendComplete(); });
  if (!stop.upload && status == cudaSuccess) shared_.WriteBack();
  v1::RunResponse response;
  v1::Stop& message = *response.add_stops();
  message.set_stop(stop.id);
  message.set_status(status);
  message.set_function(stop.function);
  responder_.Send(response);

  std::unique_lock lock(mutex_);
  resumed_.wait(lock, [&] { return stop.resumed; });
  stops_.erase(message.stop());
}

void Stops::Accept(std::string_view message) {
  v1::TransferRequest request;
  if (!request.ParseFromString(message)) ProtocolError("a TransferRequest is malformed");
  if (const v1::Patch& patch = request.patch(); patch.stop() != 0) {
    Fill(patch.stop(), patch.offset(), patch.data());
  } else if (request.has_patch()) {
    shared_.Apply(patch.offset(), patch.data());
  }
  const std::scoped_lock lock(mutex_);
  if (const auto stop = stops_.find(request.resume()); stop != stops_.end()) {
    stop->second.resumed = true;
    resumed_.notify_all();
  }
}

void Stops::Fill(uint64_t id, uint64_t offset, std::string_view data) {
  std::unique_lock lock(mutex_);
  const auto stop = stops_.find(id);
  const std::optional<MirrorRows> upload =
      stop == stops_.end() ? std::nullopt : stop->second.upload;
  lock.unlock();
  if (!upload || offset > upload->rows.packed_size() ||
      data.size() > upload->rows.packed_size() - offset) {
    ProtocolError("a patch lies in no upload");
  }
  const DeviceMemory::Lease lease = memory_.Find(upload->address, upload->rows.extent());
  if (!lease || !IsOnHost(lease->kind)) return;
  upload->rows.Unpack(data.data(), offset, data.size(), wire::FromSlot<char*>(upload->address));
}

}  // namespace gpuwire::worker
