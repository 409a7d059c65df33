add_executable(sgemm_bench sgemm_bench.cc)
target_link_libraries(sgemm_bench PRIVATE gpuwire_cuda_headers ${NVIDIA_CUDART_LIBRARY}
                                          ${NVIDIA_CUBLAS_LIBRARY})
# A DT_RUNPATH lets LD_LIBRARY_PATH swap in gpuwire's libraries.
target_link_options(sgemm_bench PRIVATE LINKER:--enable-new-dtags)
