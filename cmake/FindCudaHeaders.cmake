# Finds the headers of the CUDA runtime and driver, cuBLAS, cuDNN and NVRTC, and defines gpuwire_cuda_headers.
# No compiler and no library of NVIDIA's is needed to build gpuwire.
set(hints ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
find_path(CUDA_RUNTIME_INCLUDE_DIR cuda_runtime_api.h HINTS ${hints})
find_path(CUBLAS_INCLUDE_DIR cublas_v2.h HINTS ${hints})
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${hints})
find_path(NVRTC_INCLUDE_DIR nvrtc.h HINTS ${CUDA_RUNTIME_INCLUDE_DIR} ${hints})

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(
  CudaHeaders REQUIRED_VARS CUDA_RUNTIME_INCLUDE_DIR CUBLAS_INCLUDE_DIR CUDNN_INCLUDE_DIR)

add_library(gpuwire_cuda_headers INTERFACE)
target_include_directories(
  gpuwire_cuda_headers SYSTEM
  INTERFACE ${CUDA_RUNTIME_INCLUDE_DIR} ${CUDA_RUNTIME_INCLUDE_DIR}/cccl ${CUBLAS_INCLUDE_DIR}
            ${CUDNN_INCLUDE_DIR})
if(NVRTC_INCLUDE_DIR) # A program that only uses the client may do without.
  target_include_directories(gpuwire_cuda_headers SYSTEM INTERFACE ${NVRTC_INCLUDE_DIR})
endif()
