// The functions of cublas.h that are not generated.

#include "client-cpp/legacy_blas.h"

using gpuwire::client::LegacyContext;
using gpuwire::client::RunLegacy;

extern "C" {

cublasStatus cublasInit() {
  cublasHandle_t unused = nullptr;
  return LegacyContext::Current().Open(unused);
}

cublasStatus cublasShutdown() { return LegacyContext::Current().Close(); }

cublasStatus cublasGetError() { return LegacyContext::Current().TakeStatus(); }

cublasStatus cublasGetVersion(int* version) { return cublasGetVersion_v2(nullptr, version); }

cublasStatus cublasAlloc(int n, int elemSize, void** devicePtr) {
  return gpuwire::client::LegacyAllocate(n, elemSize, devicePtr);
}

cublasStatus cublasFree(void* devicePtr) { return gpuwire::client::LegacyFree(devicePtr); }

cublasStatus cublasSetKernelStream(cudaStream_t stream) {
  cublasHandle_t handle = nullptr;
  const cublasStatus opened = LegacyContext::Current().Open(handle);
  return opened == CUBLAS_STATUS_SUCCESS ? cublasSetStream_v2(handle, stream) : opened;
}

void cublasSrotg(float* a, float* b, float* c, float* s) { RunLegacy(cublasSrotg_v2, a, b, c, s); }

void cublasDrotg(double* a, double* b, double* c, double* s) {
  RunLegacy(cublasDrotg_v2, a, b, c, s);
}

void cublasCrotg(cuComplex* a, cuComplex b, float* c, cuComplex* s) {
  RunLegacy(cublasCrotg_v2, a, &b, c, s);
}

void cublasZrotg(cuDoubleComplex* a, cuDoubleComplex b, double* c, cuDoubleComplex* s) {
  RunLegacy(cublasZrotg_v2, a, &b, c, s);
}

void cublasSrotm(int n, float* x, int incx, float* y, int incy, const float* param) {
  RunLegacy(cublasSrotm_v2, n, x, incx, y, incy, param);
}

void cublasDrotm(int n, double* x, int incx, double* y, int incy, const double* param) {
  RunLegacy(cublasDrotm_v2, n, x, incx, y, incy, param);
}

void cublasSrotmg(float* d1, float* d2, float* x1, const float* y1, float* param) {
  RunLegacy(cublasSrotmg_v2, d1, d2, x1, y1, param);
}

void cublasDrotmg(double* d1, double* d2, double* x1, const double* y1, double* param) {
  RunLegacy(cublasDrotmg_v2, d1, d2, x1, y1, param);
}

}  // extern "C"
