add_executable(probe probe.cc)
target_link_libraries(probe PRIVATE gpuwire::client gpuwire_cuda_headers)

gpuwire_unit_test(
  client_test
  SOURCES commands_test.cc
          copies_test.cc
          deferred_failure_test.cc
          exact_status_test.cc
          handles_test.cc
          lost_session_test.cc
          memory_test.cc
          results_test.cc
          threads_test.cc
          waits_test.cc
  LIBRARIES gpuwire_client_fixture gpuwire_test_server ${CMAKE_DL_LIBS})

gpuwire_unit_test(
  protocol_test
  SOURCES call_stream_test.cc random_requests_test.cc typed_rpc_test.cc
  LIBRARIES gpuwire_protocol_fixture gpuwire_test_server)

set(server gpuwired gpuwire-worker gpuwire_cpu gpuwire_faults)
add_dependencies(protocol_test ${server})
add_dependencies(client_test ${server} gpuwire probe gpuwire_compat_runtime gpuwire_compat_blas
                 gpuwire_compat_dnn)
