# What the cuda backend has beside NVIDIA's libraries: above all cuDNN 8's removed functions.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(gpuwire_cudnn8 SHARED ${sources})
target_link_libraries(gpuwire_cudnn8 PRIVATE gpuwire_cuda_headers ${CMAKE_DL_LIBS})
target_link_options(gpuwire_cudnn8 PRIVATE LINKER:-Bsymbolic LINKER:-z,defs LINKER:-z,nodelete)
