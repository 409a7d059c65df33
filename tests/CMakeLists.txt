set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(EXPORTED ${PROJECT_BINARY_DIR}/tests/exported) # The lists of support/list_functions.cmake.

add_subdirectory(conformance)
add_subdirectory(benchmarks) # After conformance, which finds NVIDIA's libraries.
add_subdirectory(faults)
add_subdirectory(integration)
add_subdirectory(parity)
add_subdirectory(support)
add_subdirectory(transcripts)

# The tests of what deploy/ holds. Without nginx, its test is reported as skipped.
foreach(name grafana-dashboard.json nginx.conf)
  configure_file(../deploy/${name} deploy/${name} COPYONLY)
endforeach()
find_program(GPUWIRE_NGINX nginx PATHS ${PROJECT_SOURCE_DIR}/.env/sbin NO_DEFAULT_PATH)
if(GPUWIRE_NGINX)
  file(CREATE_LINK ${GPUWIRE_NGINX} ${CMAKE_CURRENT_BINARY_DIR}/nginx SYMBOLIC)
endif()

add_subdirectory(../client-cpp/examples examples)
set_target_properties(multiply PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)

# Suites that need a server. Without a GPU, those on the cuda backend are reported as skipped.
function(add_suites backend)
  foreach(suite IN LISTS ARGN)
    add_test(NAME ${backend}.${suite} COMMAND ${PROJECT_SOURCE_DIR}/scripts/suite.sh
                                              ${PROJECT_BINARY_DIR} ${backend} ${suite})
    set_tests_properties(${backend}.${suite} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 2400
                                                        RESOURCE_LOCK ${backend})
  endforeach()
endfunction()

set(conformance conformance-auto conformance-auto-grpc conformance-wait)
add_suites(cpu ${conformance} transcripts example client-grpc)
add_suites(cuda conformance-native ${conformance} transcripts example client client-grpc protocol)

# A backend's `transcripts` reads what its conformance suites have written.
set_tests_properties(cuda.conformance-native PROPERTIES FIXTURES_SETUP cuda)
foreach(backend cpu cuda)
  list(TRANSFORM conformance PREPEND ${backend}. OUTPUT_VARIABLE writers)
  set_tests_properties(${writers} PROPERTIES FIXTURES_SETUP ${backend})
  set_tests_properties(${backend}.transcripts PROPERTIES FIXTURES_REQUIRED ${backend})
endforeach()
