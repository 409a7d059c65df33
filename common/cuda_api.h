// NVIDIA's declarations of every C function that gpuwire serves. cuBLAS's two APIs share
// their names, so a file has the legacy one only if it includes cublas.h first.

#ifndef GPUWIRE_COMMON_CUDA_API_H_
#define GPUWIRE_COMMON_CUDA_API_H_

// Some of them are deprecated.
#ifndef CUDA_ENABLE_DEPRECATED
#define CUDA_ENABLE_DEPRECATED
#endif

#ifndef CUBLAS_H_
#include <cublas_v2.h>  // IWYU pragma: export
#endif
#include <cuda.h>              // IWYU pragma: export
#include <cudaProfiler.h>      // IWYU pragma: export
#include <cuda_runtime_api.h>  // IWYU pragma: export
#include <cudnn.h>             // IWYU pragma: export
#include <nvrtc.h>             // IWYU pragma: export

// Their header is in a package of its own.
extern "C" {
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();
}

#endif  // GPUWIRE_COMMON_CUDA_API_H_
