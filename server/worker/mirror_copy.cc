// A copy between the device and the mirror of pinned or managed memory.

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {

Outcome CopyThroughMirror(Invocation& invocation, const wire::Rows& host_rows, cudaStream_t stream,
                          absl::FunctionRef<cudaError_t(char* host)> enqueue) {
  SessionState& session = invocation.session();
  const wire::OperationSpec& operation = invocation.operation();
  const Envelope& envelope = invocation.envelope();
  const DeviceMemory::Lease lease = session.memory.Find(envelope.mirror, host_rows.extent());
  if (!lease || !IsOnHost(lease->kind)) {
    return {operation.BadRangeStatus(),
            absl::StrCat("the host side is not within pinned or managed memory: it ",
                         session.memory.Explain(envelope.mirror, host_rows.extent()))};
  }
  const MirrorRows rows = {envelope.mirror, host_rows};
  const bool uploads = operation.Find(wire::Role::kUpload) >= 0;
  cudaError_t status = cudaSuccess;
  if (envelope.stop != 0 && uploads) status = session.stops.Enqueue(envelope.stop, stream, rows);
  if (status == cudaSuccess) status = enqueue(wire::FromSlot<char*>(envelope.mirror));
  if (status == cudaSuccess && envelope.stop != 0 && !uploads) {
    status = session.downloads.Add(envelope.stop, envelope.device, stream, rows);
  }
  const int failed = operation.bulk->failed_status;
  return invocation.FromBackend(status != cudaSuccess && failed != 0 ? failed : status);
}

}  // namespace gpuwire::worker
