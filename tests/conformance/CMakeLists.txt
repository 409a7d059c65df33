# One binary, linked against NVIDIA's libraries. LD_LIBRARY_PATH swaps in gpuwire's, which works
# because the binary's own search path is a DT_RUNPATH.
set(hints ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES lib64 lib)
find_library(NVIDIA_CUDART_LIBRARY cudart HINTS ${hints} REQUIRED)
find_library(NVIDIA_CUBLAS_LIBRARY cublas HINTS ${hints} REQUIRED)
find_library(NVIDIA_CUDNN_LIBRARY cudnn HINTS ${hints} REQUIRED)
find_library(NVIDIA_NVRTC_LIBRARY nvrtc HINTS ${hints} REQUIRED)
find_library(NVIDIA_DRIVER_STUB cuda HINTS ${hints} lib64/stubs lib/stubs stubs REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_executable(conformance_test ${sources})
target_link_libraries(
  conformance_test PRIVATE gpuwire_cuda_headers gpuwire_recorder GTest::gtest_main Threads::Threads
                           ${NVIDIA_CUDART_LIBRARY} ${NVIDIA_CUBLAS_LIBRARY} ${NVIDIA_CUDNN_LIBRARY})
# As a flag, the driver's stub adds nothing to the search path.
target_link_libraries(conformance_test PRIVATE ${NVIDIA_NVRTC_LIBRARY} -Wl,${NVIDIA_DRIVER_STUB})
# Behind NVIDIA's, it gives a native run the functions that cuDNN 9 has removed.
target_link_libraries(conformance_test PRIVATE gpuwire_cudnn8)
target_compile_options(conformance_test PRIVATE -O0)
target_link_options(conformance_test PRIVATE LINKER:--enable-new-dtags)
set_target_properties(conformance_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  ${PROJECT_BINARY_DIR}/tests)

# It is here because its cubins come from NVIDIA's NVRTC.
gpuwire_unit_test(image_test SOURCES ${PROJECT_SOURCE_DIR}/proto/wire/image_test.cc
                  LIBRARIES gpuwire_cuda_headers ${NVIDIA_NVRTC_LIBRARY})
