add_executable(probe probe.cc)
target_link_libraries(probe PRIVATE gpuwire::client gpuwire_cuda_headers)
add_executable(earlier_program earlier_program.cc)
target_link_libraries(earlier_program PRIVATE gpuwire::client)
add_executable(faulty_proxy faulty_proxy.cc)
target_link_libraries(faulty_proxy PRIVATE Threads::Threads)

# Every other test here goes through the C++ client.
set(protocol_sources call_stream_test.cc lacking_functions_test.cc random_requests_test.cc
                     receipts_test.cc region_requests_test.cc
                     stream_fuzz_test.cc tenant_rpc_test.cc typed_rpc_test.cc)
file(GLOB client_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
list(REMOVE_ITEM client_sources ${protocol_sources})

gpuwire_unit_test(client_test SOURCES ${client_sources}
                  LIBRARIES gpuwire_client_fixture gpuwire_test_server ${CMAKE_DL_LIBS})
gpuwire_unit_test(protocol_test SOURCES ${protocol_sources}
                  LIBRARIES gpuwire_protocol_fixture gpuwire_test_server ${CMAKE_DL_LIBS})

set(server gpuwired gpuwire-worker gpuwire_cpu gpuwire_faults)
add_dependencies(protocol_test ${server} gpuwire)
add_dependencies(client_test ${server} gpuwire probe earlier_program faulty_proxy gpuwire_compat_runtime gpuwire_compat_blas
                 gpuwire_compat_dnn gpuwire_compat_driver gpuwire_compat_nvrtc)
