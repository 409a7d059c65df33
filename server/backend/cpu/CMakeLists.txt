# The CPU backend: CUDA's own C functions, computed on the host.
find_path(OPENBLAS_INCLUDE_DIR openblas_config.h PATH_SUFFIXES openblas REQUIRED)
find_library(OPENBLAS_LIBRARY openblas REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX _test.cc$)
add_library(gpuwire_cpu SHARED ${sources})
target_include_directories(gpuwire_cpu SYSTEM PRIVATE ${OPENBLAS_INCLUDE_DIR})
target_link_libraries(
  gpuwire_cpu
  PUBLIC gpuwire_cuda_headers
  PRIVATE gpuwire_status_names ${OPENBLAS_LIBRARY} Threads::Threads)
# Never unloaded, because a stream's thread may outlive the last call.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(gpuwire_cpu PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic
                    LINKER:-z,defs LINKER:-z,nodelete)
set_target_properties(gpuwire_cpu PROPERTIES LINK_DEPENDS ${exports})

gpuwire_unit_test(cpu_backend_test SOURCES blas_batch_test.cc kernel_test.cc scheduler_test.cc
                  LIBRARIES gpuwire_cpu)

# Linked against neither library, because both define the same functions.
if(GPUWIRE_TESTS)
  find_library(NVIDIA_CUDNN_LIBRARY cudnn HINTS ENV CUDA_HOME PATH_SUFFIXES lib64 lib REQUIRED)
  gpuwire_unit_test(cpu_descriptors_test SOURCES dnn_descriptors_test.cc
                    LIBRARIES gpuwire_cuda_headers ${CMAKE_DL_LIBS})
  target_compile_definitions(
    cpu_descriptors_test PRIVATE GPUWIRE_CPU_LIBRARY="$<TARGET_FILE:gpuwire_cpu>"
                                 GPUWIRE_CUDNN_LIBRARY="${NVIDIA_CUDNN_LIBRARY}")
  add_dependencies(cpu_descriptors_test gpuwire_cpu)
endif()
