add_executable(sgemm_bench sgemm_bench.cc copies.cc launches.cc products.cc request.cc)
target_link_libraries(sgemm_bench PRIVATE gpuwire_cuda_headers ${NVIDIA_CUDART_LIBRARY}
                                          ${NVIDIA_CUBLAS_LIBRARY} ${NVIDIA_CUDNN_LIBRARY}
                                          -Wl,${NVIDIA_DRIVER_STUB})
# A DT_RUNPATH lets LD_LIBRARY_PATH swap in gpuwire's libraries.
target_link_options(sgemm_bench PRIVATE LINKER:--enable-new-dtags)

add_executable(cpu_time cpu_time.cc)
add_executable(delay_proxy delay_proxy.cc)
target_link_libraries(delay_proxy PRIVATE Threads::Threads)
add_dependencies(sgemm_bench cpu_time delay_proxy)

add_test(NAME bench.report COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/report_test.sh)
add_test(NAME bench.smoke COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/smoke_test.sh ${PROJECT_BINARY_DIR})
set_tests_properties(bench.smoke PROPERTIES TIMEOUT 300)
