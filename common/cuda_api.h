// NVIDIA's declarations of every C function that gpuwire serves.

#ifndef GPUWIRE_COMMON_CUDA_API_H_
#define GPUWIRE_COMMON_CUDA_API_H_

#include <cublas_v2.h>         // IWYU pragma: export
#include <cuda_runtime_api.h>  // IWYU pragma: export
#include <cudnn.h>             // IWYU pragma: export

#endif  // GPUWIRE_COMMON_CUDA_API_H_
