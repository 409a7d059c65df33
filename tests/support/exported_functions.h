// The declarations of the functions in "exported.inc", which the build lists from the drop-in
// libraries as X(name). It must come before any other header of NVIDIA's.

#ifndef GPUWIRE_TESTS_SUPPORT_EXPORTED_FUNCTIONS_H_
#define GPUWIRE_TESTS_SUPPORT_EXPORTED_FUNCTIONS_H_

#include <cstddef>

#include "proto/wire/c_function.h"

// cublas.h declares both cuBLAS APIs. These include guards keep out the C++ overloads that it would
// bring along, and the macros of cublas_v2.h that would hide the legacy names.
#define __CUDA_RUNTIME_H__
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>
#undef CUBLAS_V2_H_
#include <cublas.h>
#define CUBLAS_V2_H_
#include "common/cuda_api.h"
// Those that cuDNN 9 has removed.
#include "client-cpp/include/gpuwire/cudnn_legacy.h"

// `::name` finds one of these only if no header declares it.
namespace {
#define X(name) [[maybe_unused]] constexpr int name = 0;
#include "exported.inc"
#undef X
}  // namespace

// A null pointer of the function's type, or plain nullptr if it has no declaration.
#define GPUWIRE_DECLARATION_OF(name) \
  decltype(::gpuwire::test::Declaration(&::name)) {}

namespace gpuwire::test {

template <typename Function>
Function* Declaration(Function*);
std::nullptr_t Declaration(const int*);

// cublas_api.h overloads these three.
#define X(wide) wire::Narrowed<decltype(wide)>* Declaration(wire::Narrowed<decltype(wide)>*);
X(::cublasGemmEx_64)
X(::cublasGemmBatchedEx_64)
X(::cublasGemmStridedBatchedEx_64)
#undef X

}  // namespace gpuwire::test

#endif  // GPUWIRE_TESTS_SUPPORT_EXPORTED_FUNCTIONS_H_
