# Other projects' headers are most of the build time, so the larger targets parse them once.
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON turns this off, which lets ccache serve those targets.

set(standard <algorithm> <atomic> <chrono> <cmath> <complex> <condition_variable> <filesystem>
             <functional> <map> <memory> <mutex> <optional> <random> <set> <span> <string> <thread>
             <unordered_map> <vector>)
set(abseil ${standard} <absl/container/flat_hash_map.h> <absl/container/inlined_vector.h>
           <absl/functional/function_ref.h> <absl/status/statusor.h> <absl/strings/str_cat.h>)
set(protobuf ${abseil} <google/protobuf/extension_set.h> <google/protobuf/message.h>
             <google/protobuf/generated_message_reflection.h> <google/protobuf/unknown_field_set.h>)
set(grpc ${protobuf} <grpcpp/grpcpp.h>)
set(gmock ${standard} <gmock/gmock.h>)

function(precompile headers)
  foreach(target IN LISTS ARGN)
    if(TARGET ${target})
      target_precompile_headers(${target} PRIVATE ${headers})
    endif()
  endforeach()
endfunction()

precompile("${standard}" gpuwire_cpu gpuwire_cudnn8)
precompile("${protobuf}" gpuwire_plugin gpuwire-worker)
precompile("${grpc}" gpuwire_client gpuwired)
precompile("${gmock}" conformance_test client_test)
precompile("${grpc};<gmock/gmock.h>" protocol_test)
