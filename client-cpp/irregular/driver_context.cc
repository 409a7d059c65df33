// The driver's devices, contexts and streams, where a function is not one operation.

#include <span>

#include "client-cpp/contexts.h"
#include "client-cpp/host_calls.h"
#include "client-cpp/invoke.h"
#include "client_helpers.h"
#include "common/status_names.h"

namespace client = gpuwire::client;
namespace helper = client::helper;
using gpuwire::wire::ToSlot;

namespace {

CUresult Status(int status) { return static_cast<CUresult>(status); }

CUresult Invalid(const char* name, const char* detail) {
  return Status(client::RefuseRuntimeCall(name, CUDA_ERROR_INVALID_VALUE, detail));
}

uint64_t* Id(CUcontext* context) { return reinterpret_cast<uint64_t*>(context); }

// Like CUDA, it stores null for an unknown status.
CUresult Describe(CUresult error, const char** result, const char* (*describe)(int)) {
  if (result == nullptr) return CUDA_ERROR_INVALID_VALUE;
  const int status = static_cast<int>(ToSlot(error));
  *result = gpuwire::DriverStatusText(status) == nullptr ? nullptr : describe(status);
  return *result == nullptr ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

// Every write has a barrier before it, which also serves for the batch's own barriers.
CUresult Enqueue(CUstream stream, const CUstreamBatchMemOpParams& entry) {
  const auto& wait = entry.waitValue;
  const auto& write = entry.writeValue;
  switch (entry.operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
      return cuStreamWaitValue32(stream, wait.address, wait.value, wait.flags);
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
      return cuStreamWaitValue64(stream, wait.address, wait.value64, wait.flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
      return cuStreamWriteValue32(stream, write.address, write.value, write.flags);
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
      return cuStreamWriteValue64(stream, write.address, write.value64, write.flags);
    default:
      return CUDA_SUCCESS;
  }
}

}  // namespace

extern "C" {

CUresult cuGetErrorName(CUresult error, const char** pStr) {
  return Describe(error, pStr, gpuwire::DriverStatusName);
}

CUresult cuGetErrorString(CUresult error, const char** pStr) {
  return Describe(error, pStr, [](int status) {
    const char* text = client::AskForDriverErrorString(status);
    return text != nullptr ? text : gpuwire::DriverStatusText(status);
  });
}

CUresult cuDeviceGetName(char* name, int len, CUdevice dev) {
  return Status(client::InvokeAs(__func__, helper::kDeviceGetName, name, len, dev).status);
}

CUresult cuDevicePrimaryCtxRelease(CUdevice dev) {
  return Status(client::EndPrimaryContext(__func__, helper::kPrimaryCtxRelease, dev));
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev) {
  return Status(client::EndPrimaryContext(__func__, helper::kPrimaryCtxReset, dev));
}

CUresult cuCtxCreate(CUcontext* pctx, CUctxCreateParams* ctxCreateParams, unsigned flags,
                     CUdevice dev) {
  if (ctxCreateParams != nullptr &&
      (ctxCreateParams->numExecAffinityParams != 0 || ctxCreateParams->cigParams != nullptr)) {
    return Status(client::RefuseRuntimeCall(__func__, CUDA_ERROR_NOT_SUPPORTED,
                                            "affinities need MPS, and CIG a graphics queue"));
  }
  return Status(client::CreateContext(__func__, Id(pctx), flags, dev));
}

CUresult cuCtxDestroy(CUcontext ctx) {
  return Status(client::DestroyContext(__func__, ToSlot(ctx), /*detaches=*/false));
}

CUresult cuCtxAttach(CUcontext* pctx, unsigned flags) {
  if (pctx == nullptr) return Invalid(__func__, "pctx is null");
  const int status = client::InvokeAs(__func__, helper::kCtxAttach, flags).status;
  return Status(status != 0 ? status : client::GetContext(__func__, Id(pctx)));
}

CUresult cuCtxDetach(CUcontext ctx) {
  return Status(client::DestroyContext(__func__, ToSlot(ctx), /*detaches=*/true));
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
  return Status(client::SelectContext(__func__, ToSlot(ctx), /*pushes=*/true));
}

CUresult cuCtxSetCurrent(CUcontext ctx) {
  return Status(client::SelectContext(__func__, ToSlot(ctx), /*pushes=*/false));
}

CUresult cuCtxPopCurrent(CUcontext* pctx) { return Status(client::PopContext(__func__, Id(pctx))); }

CUresult cuCtxGetCurrent(CUcontext* pctx) {
  return pctx == nullptr ? Invalid(__func__, "pctx is null")
                         : Status(client::GetContext(__func__, Id(pctx)));
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext* pctx) {
  return Status(client::InvokeAs(__func__, helper::kStreamGetCtx, hStream, pctx).status);
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void* userData,
                             unsigned flags) {
  if (callback == nullptr || flags != 0)
    return Invalid(__func__, "a null callback, or unknown flags");
  return Status(client::AddCallback(
      __func__, hStream, [=](int status) { callback(hStream, Status(status), userData); }));
}

CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void* userData) {
  return Status(client::LaunchHostFunction(__func__, hStream, fn, userData));
}

CUresult cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* paramArray,
                            unsigned flags) {
  if (flags != 0 || count >= 256 || (count != 0 && paramArray == nullptr)) {
    return Invalid(__func__, "flags is not zero, or the operations are null or more than 255");
  }
  const std::span batch(paramArray, count);
  for (const CUstreamBatchMemOpParams& entry : batch) {
    if (ToSlot(entry.operation) - 1 >= CU_STREAM_MEM_OP_BARRIER)
      return Invalid(__func__, "an operation is unknown");
    if (entry.operation == CU_STREAM_MEM_OP_BARRIER &&
        entry.memoryBarrier.flags > CU_STREAM_MEMORY_BARRIER_TYPE_GPU) {
      return Invalid(__func__, "a barrier has unknown flags");
    }
    if (entry.operation == CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES) {
      return Status(
          client::RefuseRuntimeCall(__func__, CUDA_ERROR_NOT_SUPPORTED,
                                    "no other device can write to a session's memory by RDMA"));
    }
  }
  for (const CUstreamBatchMemOpParams& entry : batch) {
    if (const CUresult status = Enqueue(stream, entry)) return status;
  }
  return CUDA_SUCCESS;
}

}  // extern "C"
