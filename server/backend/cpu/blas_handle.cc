// cuBLAS's handle and its settings.

#include "server/backend/cpu/blas.h"
#include "server/backend/cpu/host.h"

namespace gpuwire::cpu::blas {
namespace {

// cuBLAS takes any mode in the low four bits, and one flag above them.
constexpr unsigned kLastMathMode = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION | 0xfU;

template <typename T>
cublasStatus_t Get(cublasHandle_t handle, std::atomic<T> cublasContext::* setting, T* output) {
  return WithHandle(handle, [&](const cublasContext& context) {
    return Answer<cublasStatus_t>(output, (context.*setting).load());
  });
}

template <typename T>
cublasStatus_t SetMode(cublasHandle_t handle, std::atomic<T> cublasContext::* setting, T mode,
                       unsigned last) {
  return WithHandle(handle, [&](cublasContext& context) {
    if (static_cast<unsigned>(mode) > last) return InvalidValue("unknown mode");
    context.*setting = mode;
    return CUBLAS_STATUS_SUCCESS;
  });
}

}  // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  return Guarded([&] {
    if (handle == nullptr) return InvalidValue("the pointer for the new handle is null");
    *handle = new cublasContext;
    return CUBLAS_STATUS_SUCCESS;
  });
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  return WithHandle(handle, [](cublasContext& context) {
    delete &context;
    return CUBLAS_STATUS_SUCCESS;
  });
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  return Guarded([&] { return Answer<cublasStatus_t>(version, CUBLAS_VERSION); });
}

cublasStatus_t cublasGetProperty(libraryPropertyType type, int* value) {
  return Guarded([&] {
    return AnswerVersionPart<cublasStatus_t>(type, value, CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR,
                                             CUBLAS_VER_PATCH);
  });
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  return WithHandle(handle, [&](cublasContext& context) {
    context.stream = stream;
    return CUBLAS_STATUS_SUCCESS;
  });
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t* stream) {
  return Get(handle, &cublasContext::stream, stream);
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return SetMode(handle, &cublasContext::pointer_mode, mode, CUBLAS_POINTER_MODE_DEVICE);
}

cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return Get(handle, &cublasContext::pointer_mode, mode);
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  return SetMode(handle, &cublasContext::math_mode, mode, kLastMathMode);
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return Get(handle, &cublasContext::math_mode, mode);
}

cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return SetMode(handle, &cublasContext::atomics_mode, mode, CUBLAS_ATOMICS_ALLOWED);
}

cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return Get(handle, &cublasContext::atomics_mode, mode);
}

// No routine here needs one.
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void* /*workspace*/, size_t /*size*/) {
  return WithHandle(handle, [](cublasContext&) { return CUBLAS_STATUS_SUCCESS; });
}

cublasStatus_t cublasSetSmCountTarget(cublasHandle_t handle, int target) {
  return WithHandle(handle, [&](cublasContext& context) {
    if (target < 0 || target > HostCores()) {
      return InvalidValue("the target is negative, or above the device's multiprocessor count");
    }
    context.sm_count_target = target;
    return CUBLAS_STATUS_SUCCESS;
  });
}

cublasStatus_t cublasGetSmCountTarget(cublasHandle_t handle, int* target) {
  return Get(handle, &cublasContext::sm_count_target, target);
}

size_t cublasGetCudartVersion() { return CUDART_VERSION; }

}  // extern "C"

}  // namespace gpuwire::cpu::blas
