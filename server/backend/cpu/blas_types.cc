#include "server/backend/cpu/blas_types.h"

namespace gpuwire::cpu::blas {
namespace {

template <typename T>
T At(const void* array, int64_t index) {
  return static_cast<const T*>(array)[index];
}

}  // namespace

cudaDataType WideType(cudaDataType type) {
  return type == CUDA_R_16F || type == CUDA_R_16BF ? CUDA_R_32F : type;
}

cudaDataType RealType(cudaDataType type) {
  if (type == CUDA_C_32F) return CUDA_R_32F;
  return type == CUDA_C_64F ? CUDA_R_64F : type;
}

size_t SizeOf(cudaDataType type) {
  if (type == CUDA_C_64F) return 16;
  if (type == CUDA_R_64F || type == CUDA_C_32F) return 8;
  if (type == CUDA_R_32F || type == CUDA_R_32I) return 4;
  return type == CUDA_R_8I ? 1 : 2;
}

std::complex<double> LoadAs(cudaDataType type, const void* array, int64_t index) {
  switch (type) {
    case CUDA_R_8I:
      return At<int8_t>(array, index);
    case CUDA_C_8I:
      return {1.0 * At<int8_t>(array, 2 * index), 1.0 * At<int8_t>(array, 2 * index + 1)};
    case CUDA_R_16F:
      return Widen(At<__half>(array, index));
    case CUDA_R_16BF:
      return Widen(At<__nv_bfloat16>(array, index));
    case CUDA_R_32F:
      return At<float>(array, index);
    case CUDA_R_64F:
      return At<double>(array, index);
    case CUDA_C_32F:
      return At<std::complex<float>>(array, index);
    default:
      return At<std::complex<double>>(array, index);
  }
}

void StoreShort(cudaDataType type, float value, void* array, int64_t index) {
  if (type == CUDA_R_16F) {
    static_cast<__half*>(array)[index] = value;
  } else {
    static_cast<__nv_bfloat16*>(array)[index] = value;
  }
}

cublasStatus_t CheckKnown(std::initializer_list<cudaDataType> types) {
  for (const cudaDataType type : types) {
    if (static_cast<unsigned>(type) > CUDA_C_16BF) return InvalidValue("a cudaDataType is unknown");
  }
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t UnsupportedTypes() {
  return Fail(CUBLAS_STATUS_NOT_SUPPORTED, "cuBLAS has no such combination of types for this call");
}

}  // namespace gpuwire::cpu::blas
