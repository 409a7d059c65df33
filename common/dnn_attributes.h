// What the untyped pointers of cuDNN's attribute calls point to, for the worker and the C++ client.

#ifndef GPUWIRE_COMMON_DNN_ATTRIBUTES_H_
#define GPUWIRE_COMMON_DNN_ATTRIBUTES_H_

#include <cstddef>
#include <cstdint>

#include "common/cuda_api.h"

namespace gpuwire {

// The most bytes in one attribute of a backend descriptor.
inline constexpr size_t kMaxAttributeBytes = size_t{3} << 20;
// The same in a tensor that is passed by value.
inline constexpr size_t kMaxByValueBytes = 64;

// Zero if `type` is no cudnnBackendAttributeType_t.
constexpr size_t AttributeElementBytes(int type) {
  switch (type) {
    case CUDNN_TYPE_BOOLEAN:
    case CUDNN_TYPE_CHAR:
      return 1;
    case CUDNN_TYPE_HANDLE:
    case CUDNN_TYPE_INT64:
    case CUDNN_TYPE_DOUBLE:
    case CUDNN_TYPE_VOID_PTR:
    case CUDNN_TYPE_BACKEND_DESCRIPTOR:
      return 8;
    case CUDNN_TYPE_FRACTION:
      return sizeof(cudnnFraction_t);
    default:
      return type >= 0 && type <= CUDNN_TYPE_MOE_GROUPED_MATMUL_MODE ? 4 : 0;
  }
}

// Whether the elements name handles, descriptors or device memory.
constexpr bool IsReferenceType(int type) {
  return type == CUDNN_TYPE_HANDLE || type == CUDNN_TYPE_BACKEND_DESCRIPTOR ||
         type == CUDNN_TYPE_VOID_PTR;
}

// Whether a descriptor's shape decides the elements, so that a client may remember them.
constexpr bool IsNumberType(int type) { return !IsReferenceType(type) && type != CUDNN_TYPE_CHAR; }

constexpr size_t WordsFor(size_t bytes) { return (bytes + 7) / 8; }

enum class FusedParam : uint8_t {
  kUnknown,
  kNumber,
  kTensor,
  kFilter,
  kConvolution,
  kActivation,
  kAddress
};

constexpr FusedParam FusedConstParam(int label) {
  switch (label) {
    case CUDNN_PARAM_XDESC:
    case CUDNN_PARAM_BN_EQSCALEBIAS_DESC:
    case CUDNN_PARAM_YDESC:
    case CUDNN_PARAM_DYDESC:
    case CUDNN_PARAM_YSTATS_DESC:
    case CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC:
    case CUDNN_PARAM_ZDESC:
    case CUDNN_PARAM_BN_Z_EQSCALEBIAS_DESC:
    case CUDNN_PARAM_ACTIVATION_BITMASK_DESC:
    case CUDNN_PARAM_DXDESC:
    case CUDNN_PARAM_DZDESC:
      return FusedParam::kTensor;
    case CUDNN_PARAM_WDESC:
    case CUDNN_PARAM_DWDESC:
      return FusedParam::kFilter;
    case CUDNN_PARAM_CONV_DESC:
      return FusedParam::kConvolution;
    case CUDNN_PARAM_ACTIVATION_DESC:
      return FusedParam::kActivation;
    default:
      return label >= 0 && label <= CUDNN_PARAM_BN_DBIAS_PLACEHOLDER ? FusedParam::kNumber
                                                                     : FusedParam::kUnknown;
  }
}

// A variant pack's numbers all have eight bytes.
constexpr FusedParam FusedVariantParam(int label) {
  if (label >= 0 && label <= CUDNN_PTR_BN_DBIAS) return FusedParam::kAddress;
  return label >= CUDNN_SCALAR_SIZE_T_WORKSPACE_SIZE_IN_BYTES &&
                 label <= CUDNN_SCALAR_DOUBLE_BN_EPSILON
             ? FusedParam::kNumber
             : FusedParam::kUnknown;
}

}  // namespace gpuwire

#endif  // GPUWIRE_COMMON_DNN_ATTRIBUTES_H_
