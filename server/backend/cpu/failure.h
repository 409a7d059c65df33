// How the backend's functions fail: with a status of their library, and a reason that the calling
// thread can take with gpuwireTakeFailureReason. All state here belongs to the calling thread.

#ifndef GPUWIRE_SERVER_BACKEND_CPU_FAILURE_H_
#define GPUWIRE_SERVER_BACKEND_CPU_FAILURE_H_

#include <exception>
#include <type_traits>

#include "common/cuda_api.h"

// Returns the status of `call` from the enclosing function unless it is success, which is zero in
// all three libraries.
#define GPUWIRE_CPU_TRY(call)                   \
  do {                                          \
    if (const auto failure = (call); failure) { \
      return failure;                           \
    }                                           \
  } while (false)

namespace gpuwire::cpu {

// `reason` is a string literal, or null for none.
void SetFailureReason(const char* reason);

// What cudaGetLastError reports.
void SetLastError(cudaError_t status);

template <typename Status>
[[nodiscard]] Status Fail(Status status, const char* reason) {
  SetFailureReason(reason);
  return status;
}

// Runs the body of an exported function. No exception leaves it: the only ones that the backend
// meets say that the host has run out of memory or threads.
template <typename Body, typename Status = std::invoke_result_t<Body>>
Status Guarded(const Body& body) noexcept {
  SetFailureReason(nullptr);
  Status status{};
  try {
    status = body();
  } catch (const std::exception&) {
    SetFailureReason("the host is out of memory or threads");
    if constexpr (std::is_same_v<Status, cudaError_t>) {
      status = cudaErrorMemoryAllocation;
    } else if constexpr (std::is_same_v<Status, cublasStatus_t>) {
      status = CUBLAS_STATUS_ALLOC_FAILED;
    } else {
      status = CUDNN_STATUS_INTERNAL_ERROR_HOST_ALLOCATION_FAILED;
    }
  }
  if constexpr (std::is_same_v<Status, cudaError_t>) {
    if (status != cudaSuccess && status != cudaErrorNotReady) SetLastError(status);
  }
  return status;
}

// The status with which each library refuses an argument.
template <typename Status>
[[nodiscard]] Status Invalid(const char* reason) {
  if constexpr (std::is_same_v<Status, cudaError_t>) {
    return Fail(cudaErrorInvalidValue, reason);
  } else if constexpr (std::is_same_v<Status, cublasStatus_t>) {
    return Fail(CUBLAS_STATUS_INVALID_VALUE, reason);
  } else {
    return Fail(CUDNN_STATUS_BAD_PARAM, reason);
  }
}

// Stores a getter's result, or refuses a null `output`.
template <typename Status, typename T>
[[nodiscard]] Status Answer(T* output, const std::type_identity_t<T>& value) {
  if (output == nullptr) return Invalid<Status>("the pointer for the result is null");
  *output = value;
  return Status{};
}

// cublasGetProperty and cudnnGetProperty.
template <typename Status>
Status AnswerVersionPart(libraryPropertyType part, int* output, int major, int minor, int patch) {
  if (part == MAJOR_VERSION) return Answer<Status>(output, major);
  if (part == MINOR_VERSION) return Answer<Status>(output, minor);
  if (part == PATCH_LEVEL) return Answer<Status>(output, patch);
  return Invalid<Status>("the property is not a libraryPropertyType");
}

}  // namespace gpuwire::cpu

#endif  // GPUWIRE_SERVER_BACKEND_CPU_FAILURE_H_
