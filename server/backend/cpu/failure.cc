#include "server/backend/cpu/failure.h"

#include <utility>

#include "common/status_names.h"
#include "server/backend/extensions.h"

namespace gpuwire::cpu {
namespace {

thread_local const char* failure_reason = nullptr;
thread_local cudaError_t last_error = cudaSuccess;

}  // namespace

void SetFailureReason(const char* reason) { failure_reason = reason; }

void SetLastError(cudaError_t status) { last_error = status; }

extern "C" {

const char* gpuwireTakeFailureReason() { return std::exchange(failure_reason, nullptr); }

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return last_error; }

const char* cudaGetErrorName(cudaError_t error) { return RuntimeStatusName(error); }

const char* cudaGetErrorString(cudaError_t error) { return RuntimeStatusText(error); }

}  // extern "C"

}  // namespace gpuwire::cpu
