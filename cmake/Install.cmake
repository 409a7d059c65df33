# What `cmake --install` puts in place. `./dev dist` adds the jar and the third-party libraries.
include(CMakePackageConfigHelpers)

set(compat gpuwire_compat_runtime gpuwire_compat_blas gpuwire_compat_dnn
           gpuwire_compat_driver gpuwire_compat_nvrtc)
set_target_properties(${compat} PROPERTIES INSTALL_RPATH $ORIGIN/..)
install(TARGETS gpuwired gpuwire DESTINATION bin)
install(TARGETS gpuwire-worker DESTINATION libexec)
install(TARGETS gpuwire_client gpuwire_cpu gpuwire_cudnn8 DESTINATION lib)
install(TARGETS ${compat} DESTINATION lib/compat)
install(DIRECTORY client-cpp/include/ DESTINATION include)
install(DIRECTORY proto/gpuwire DESTINATION share/proto)

install(FILES LICENSE deploy/gpuwired.service deploy/grafana-dashboard.json DESTINATION share)

write_basic_package_version_file(gpuwire-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/gpuwire-config.cmake cmake/FindCudaHeaders.cmake
              ${PROJECT_BINARY_DIR}/gpuwire-config-version.cmake DESTINATION lib/cmake/gpuwire)
