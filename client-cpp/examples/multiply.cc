// Multiplies two matrices on a gpuwire server: the one that GPUWIRE_SERVER names, or else the one
// at 127.0.0.1:7447. Apart from the two uses of gpuwire::, this is an ordinary CUDA program.

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <gpuwire/gpuwire.h>

#include <cstdio>
#include <cstdlib>

namespace {

void Check(int status) {
  if (status == 0) return;
  std::fprintf(stderr, "%s\n", gpuwire::LastErrorDetail().c_str());
  std::exit(EXIT_FAILURE);
}

}  // namespace

int main() {
  // Column-major, as cuBLAS expects.
  const float a[] = {1, 3, 2, 4};
  const float b[] = {5, 7, 6, 8};
  float c[4];

  void* memory = nullptr;
  Check(cudaMalloc(&memory, sizeof a + sizeof b + sizeof c));
  auto* const device_a = static_cast<float*>(memory);
  float* const device_b = device_a + 4;
  float* const device_c = device_b + 4;
  Check(cudaMemcpy(device_a, a, sizeof a, cudaMemcpyHostToDevice));
  Check(cudaMemcpy(device_b, b, sizeof b, cudaMemcpyHostToDevice));

  cublasHandle_t blas = nullptr;
  const float one = 1, zero = 0;
  Check(cublasCreate(&blas));
  Check(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, device_a, 2, device_b, 2, &zero,
                    device_c, 2));
  Check(cudaMemcpy(c, device_c, sizeof c, cudaMemcpyDeviceToHost));
  Check(cublasDestroy(blas));
  Check(cudaFree(memory));

  std::printf("[1 2; 3 4] * [5 6; 7 8] = [%g %g; %g %g] on the %s backend\n", c[0], c[2], c[1],
              c[3], gpuwire::Session::Current().backend().c_str());
}
