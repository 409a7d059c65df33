// A client in a process of its own, for tests of its settings, its log and its death.
//
//   probe          calls each library, and prints the statuses and then the cause of any failure
//   probe ALPHA    scales a vector by ALPHA, which may be a fault command, and synchronises

#include <cstdio>
#include <cstdlib>

#include "common/cuda_api.h"
#include "gpuwire/gpuwire.h"

int main(int argc, char** argv) {
  void* x = nullptr;
  cublasHandle_t blas = nullptr;
  cudnnTensorDescriptor_t tensor = nullptr;
  const int first = cudaMalloc(&x, sizeof(float));
  const int second = cublasCreate(&blas);
  const int third = cudnnCreateTensorDescriptor(&tensor);
  std::printf("%d %d %d\n%s\n", first, second, third, gpuwire::LastErrorDetail().c_str());
  if (argc < 2) return 0;
  const float alpha = std::strtof(argv[1], nullptr);
  cublasSscal(blas, 1, &alpha, static_cast<float*>(x), 1);
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
