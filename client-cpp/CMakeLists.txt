# libgpuwire.so holds the client and exports every C function. Each drop-in library has its share of
# those functions again, under NVIDIA's soname and symbol version, and calls into libgpuwire.so.

file(GLOB sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX _test.cc$)
add_library(gpuwire_client SHARED ${sources})
add_library(gpuwire::client ALIAS gpuwire_client)
target_include_directories(gpuwire_client
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(
  gpuwire_client PRIVATE gpuwire_cuda_headers gpuwire_grpc gpuwire_session_proto
                         gpuwire_status_names absl::flat_hash_map absl::hash)
target_link_libraries(gpuwire_client INTERFACE $<BUILD_INTERFACE:gpuwire_cuda_headers>)
# nodelete: its threads, and the destructor of its thread state, outlive a dlclose.
target_link_options(gpuwire_client PRIVATE -Wl,-z,nodelete,-z,defs,-Bsymbolic
                    -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gpuwire_client PROPERTIES OUTPUT_NAME gpuwire EXPORT_NAME client
                      LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# After `prefix` come the generated files of the library other than client_LIBRARY.cc.
function(gpuwire_drop_in library name version prefix)
  file(GLOB irregular CONFIGURE_DEPENDS irregular/${library}*.cc)
  set(generated client_${library}.cc ${ARGN})
  list(TRANSFORM generated PREPEND ${GPUWIRE_GENERATED}/)
  add_library(gpuwire_functions_${library} OBJECT ${generated} ${irregular})
  add_dependencies(gpuwire_functions_${library} gpuwire_generated)
  target_include_directories(gpuwire_functions_${library} PRIVATE ${GPUWIRE_GENERATED} include)
  target_link_libraries(gpuwire_functions_${library} PRIVATE gpuwire_cuda_headers)
  target_sources(gpuwire_client PRIVATE $<TARGET_OBJECTS:gpuwire_functions_${library}>)

  set(target gpuwire_compat_${library})
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  if(NOT library STREQUAL driver) # NVIDIA's driver has no symbol versions.
    set(node lib${name}.so.${version})
  endif()
  file(CONFIGURE OUTPUT ${script} CONTENT "${node} { global: ${prefix}*; local: *; };\n")
  add_library(${target} SHARED $<TARGET_OBJECTS:gpuwire_functions_${library}>)
  target_link_libraries(${target} PRIVATE gpuwire_client)
  target_link_options(${target} PRIVATE -Wl,-z,defs,--version-script=${script})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/compat)
endfunction()

# It uses the client's own headers.
set_source_files_properties(irregular/driver_graphs.cc PROPERTIES COMPILE_DEFINITIONS
                            GPUWIRE_RELEASE="${PROJECT_VERSION}")

gpuwire_drop_in(runtime cudart 13 cuda client_runtime_unsupported.cc)
gpuwire_drop_in(blas cublas 13 cublas client_blas_legacy.cc)
gpuwire_drop_in(dnn cudnn 9 cudnn)
gpuwire_drop_in(driver cuda 1 cu client_driver_unsupported.cc)
gpuwire_drop_in(nvrtc nvrtc 13 nvrtc)

gpuwire_unit_test(reserved_pages_test SOURCES reserved_pages.cc reserved_pages_test.cc)
