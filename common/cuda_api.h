// NVIDIA's declarations of every C function that gpuwire serves, but those of cublas.h, which
// cannot be included beside cublas_v2.h.

#ifndef GPUWIRE_COMMON_CUDA_API_H_
#define GPUWIRE_COMMON_CUDA_API_H_

// Some of them are deprecated.
#ifndef CUDA_ENABLE_DEPRECATED
#define CUDA_ENABLE_DEPRECATED
#endif

#include <cublas_v2.h>         // IWYU pragma: export
#include <cuda_runtime_api.h>  // IWYU pragma: export
#include <cudnn.h>             // IWYU pragma: export

// Their header is in a package of its own.
extern "C" {
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();
}

#endif  // GPUWIRE_COMMON_CUDA_API_H_
