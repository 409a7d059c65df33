# find_package(gpuwire) gives gpuwire::client: CUDA's C functions and the gpuwire:: API. The target
# brings NVIDIA's headers too, if they are found under CUDA_HOME or in a usual place.
if(TARGET gpuwire::client)
  return()
endif()

get_filename_component(gpuwire_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
add_library(gpuwire::client SHARED IMPORTED)
set_target_properties(
  gpuwire::client PROPERTIES IMPORTED_LOCATION "${gpuwire_prefix}/lib/libgpuwire.so"
                             INTERFACE_INCLUDE_DIRECTORIES "${gpuwire_prefix}/include")

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
find_package(CudaHeaders QUIET)
list(POP_FRONT CMAKE_MODULE_PATH)
if(CudaHeaders_FOUND)
  target_link_libraries(gpuwire::client INTERFACE gpuwire_cuda_headers)
endif()
