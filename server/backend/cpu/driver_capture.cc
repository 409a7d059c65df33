// There are no graphs here, so no stream is ever being captured.

#include <utility>

#include "server/backend/cpu/driver.h"

namespace gpuwire::cpu {

extern "C" {

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus* captureStatus) {
  return AsDriver(WithStream(hStream, [&](const StreamRef& /*stream*/) {
    return Answer<cudaError_t>(captureStatus, CU_STREAM_CAPTURE_STATUS_NONE);
  }));
}

CUresult cuStreamGetCaptureInfo(CUstream hStream, CUstreamCaptureStatus* captureStatus_out,
                                cuuint64_t* /*id_out*/, CUgraph* /*graph_out*/,
                                const CUgraphNode** /*dependencies_out*/,
                                const CUgraphEdgeData** /*edgeData_out*/,
                                size_t* /*numDependencies_out*/) {
  return cuStreamIsCapturing(hStream, captureStatus_out);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  thread_local CUstreamCaptureMode current = CU_STREAM_CAPTURE_MODE_GLOBAL;
  if (mode == nullptr) return AsDriver(InvalidValue("mode is null"));
  std::swap(current, *mode);
  return CUDA_SUCCESS;
}

}  // extern "C"

}  // namespace gpuwire::cpu
