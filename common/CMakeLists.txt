# Writes X(name) for each enumerator in `header` that matches `pattern`, so that status names come
# from the headers in use.
function(list_enumerators header pattern output)
  file(STRINGS ${header} lines REGEX "^[ \t]*(${pattern})[ \t]*=[ \t]*[0-9]")
  set(text "")
  foreach(line IN LISTS lines)
    string(REGEX MATCH "${pattern}" name "${line}")
    if(name)
      string(APPEND text "X(${name})\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}")
endfunction()

list_enumerators(${CUDA_RUNTIME_INCLUDE_DIR}/driver_types.h "cudaSuccess|cudaError[A-Za-z0-9]+"
                 runtime_statuses.inc)
list_enumerators(${CUBLAS_INCLUDE_DIR}/cublas_api.h "CUBLAS_STATUS_[A-Z_]+" blas_statuses.inc)
list_enumerators(${CUDNN_INCLUDE_DIR}/cudnn_graph.h "CUDNN_STATUS_[A-Z_]+" dnn_statuses.inc)
list_enumerators(${CUDA_RUNTIME_INCLUDE_DIR}/cuda.h "CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+"
                 driver_statuses.inc)
list_enumerators(${NVRTC_INCLUDE_DIR}/nvrtc.h "NVRTC_SUCCESS|NVRTC_ERROR_[A-Z_]+" nvrtc_statuses.inc)

add_library(gpuwire_status_names STATIC status_names.cc)
target_include_directories(gpuwire_status_names PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(gpuwire_status_names PRIVATE gpuwire_cuda_headers)

gpuwire_unit_test(status_names_test SOURCES status_names_test.cc LIBRARIES gpuwire_status_names)
