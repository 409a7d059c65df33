#include "server/worker/graph_rules.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "common/dnn_attributes.h"
#include "server/worker/graph_attribute_table.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;

struct Enumerators {
  int type;
  int last;
  int first = 0;
};

constexpr Enumerators kEnumerators[] = {
    {CUDNN_TYPE_DATA_TYPE, CUDNN_DATA_COMPLEX_FP64},
    {CUDNN_TYPE_CONVOLUTION_MODE, CUDNN_CROSS_CORRELATION},
    {CUDNN_TYPE_HEUR_MODE, CUDNN_HEUR_MODES_COUNT - 1},
    {CUDNN_TYPE_KNOB_TYPE, CUDNN_KNOB_TYPE_COUNTS - 1},
    {CUDNN_TYPE_NAN_PROPOGATION, CUDNN_PROPAGATE_NAN},
    {CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_ATAN2},
    {CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_GELU_APPROX_TANH_FWD, CUDNN_POINTWISE_RELU_FWD},
    {CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_GELU_APPROX_TANH_BWD, CUDNN_POINTWISE_RELU_BWD},
    {CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_CMP_LE, CUDNN_POINTWISE_CMP_EQ},
    {CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_LOGICAL_NOT, CUDNN_POINTWISE_LOGICAL_AND},
    {CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_GEN_INDEX, CUDNN_POINTWISE_GEN_INDEX},
    {CUDNN_TYPE_POINTWISE_MODE, CUDNN_POINTWISE_BINARY_SELECT, CUDNN_POINTWISE_BINARY_SELECT},
    {CUDNN_TYPE_GENSTATS_MODE, CUDNN_GENSTATS_SUM_SQSUM},
    {CUDNN_TYPE_BN_FINALIZE_STATS_MODE, CUDNN_BN_FINALIZE_STATISTICS_INFERENCE},
    {CUDNN_TYPE_REDUCTION_OPERATOR_TYPE, CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS},
    {CUDNN_TYPE_TENSOR_REORDERING_MODE, CUDNN_TENSOR_REORDERING_F8_128x4},
    {CUDNN_TYPE_RESAMPLE_MODE, CUDNN_RESAMPLE_AVGPOOL_EXCLUDE_PADDING},
    {CUDNN_TYPE_PADDING_MODE, CUDNN_EDGE_VAL_PAD},
    {CUDNN_TYPE_SIGNAL_MODE, CUDNN_SIGNAL_WAIT},
    {CUDNN_TYPE_NORM_MODE, CUDNN_ADA_LAYER_NORM},
    {CUDNN_TYPE_NORM_FWD_PHASE, CUDNN_NORM_FWD_TRAINING},
    {CUDNN_TYPE_RNG_DISTRIBUTION, CUDNN_RNG_DISTRIBUTION_NORMAL},
    {CUDNN_TYPE_MOE_GROUPED_MATMUL_MODE, CUDNN_MOE_GROUPED_MATMUL_MODE_SCATTER},
};

bool Suits(int holds, int type) {
  switch (holds) {
    case attributes::kNumbers:
      return IsNumberType(type) && AttributeElementBytes(type) != 0;
    case attributes::kText:
      return type == CUDNN_TYPE_CHAR;
    case attributes::kHandle:
      return type == CUDNN_TYPE_HANDLE;
    case attributes::kAddresses:
      return type == CUDNN_TYPE_VOID_PTR;
    case attributes::kTensorOrNumber:
      return type == CUDNN_TYPE_BACKEND_DESCRIPTOR || type == CUDNN_TYPE_INT64;
    default:
      return type == CUDNN_TYPE_BACKEND_DESCRIPTOR;
  }
}

bool IsOperation(int type) {
  switch (type) {
    case CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR:
    case CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR:
    case CUDNN_BACKEND_TENSOR_DESCRIPTOR:
    case CUDNN_BACKEND_MATMUL_DESCRIPTOR:
    case CUDNN_BACKEND_REDUCTION_DESCRIPTOR:
    case CUDNN_BACKEND_RESAMPLE_DESCRIPTOR:
    case CUDNN_BACKEND_RNG_DESCRIPTOR:
    case CUDNN_BACKEND_KERNEL_CACHE_DESCRIPTOR:
    case CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR:
      return false;
    default:
      return type >= CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR &&
             type <= CUDNN_BACKEND_OPERATION_SDPA_BWD_DESCRIPTOR;
  }
}

}  // namespace

Outcome CheckAttributeType(int name, int type, int& kind) {
  for (const attributes::Run& run : attributes::kRuns) {
    if (name < run.first || name >= run.first + run.count) continue;
    kind = run.holds == attributes::kTensorOrNumber ? attributes::kTensor : run.holds;
    if (Suits(run.holds, type)) return {};
    return {CUDNN_STATUS_BAD_PARAM_ATTRIBUTE_TYPE,
            StrCat("attribute ", name, " has no elements of type ", type)};
  }
  return {CUDNN_STATUS_BAD_PARAM, StrCat("this server knows no attribute ", name)};
}

bool IsOfKind(int type, int kind) {
  return kind == attributes::kAnyOperation ? IsOperation(type) : type == kind;
}

Outcome CheckEnumerators(int type, std::span<const int32_t> elements) {
  if (std::ranges::count(kEnumerators, type, &Enumerators::type) == 0) return {};
  for (const int32_t element : elements) {
    const auto has = [&](const Enumerators& run) {
      return run.type == type && element >= run.first && element <= run.last;
    };
    if (std::ranges::none_of(kEnumerators, has)) {
      return {CUDNN_STATUS_BAD_PARAM, StrCat(element, " is no value of attribute type ", type)};
    }
  }
  return {};
}

size_t DataTypeBytes(int type) {
  switch (type) {
    case CUDNN_DATA_COMPLEX_FP64:
      return 16;
    case CUDNN_DATA_DOUBLE:
    case CUDNN_DATA_INT64:
    case CUDNN_DATA_COMPLEX_FP32:
      return 8;
    case CUDNN_DATA_FLOAT:
    case CUDNN_DATA_INT32:
    case CUDNN_DATA_UINT32:
      return 4;
    case CUDNN_DATA_HALF:
    case CUDNN_DATA_BFLOAT16:
      return 2;
    default:  // A tensor of the backend API cannot have one of the vector types.
      return 1;
  }
}

}  // namespace gpuwire::worker
