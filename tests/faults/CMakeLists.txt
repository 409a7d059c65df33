add_library(gpuwire_faults MODULE machine.cc overlay.cc)
target_link_libraries(gpuwire_faults PRIVATE gpuwire_cuda_headers Threads::Threads)
target_link_options(gpuwire_faults PRIVATE LINKER:-Bsymbolic LINKER:-z,defs)
set_target_properties(gpuwire_faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
