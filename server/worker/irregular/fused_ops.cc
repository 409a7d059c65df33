// cuDNN's fused operations. A label decides what cuDNN takes a pointer for, so the worker picks it.

#include <bitset>
#include <memory>

#include "common/dnn_attributes.h"
#include "server/worker/dnn_function.h"

namespace gpuwire::worker {
namespace {

// The attachment of a pack or a plan. cuDNN takes it on trust that those of a call agree.
struct Fusion {
  int ops;
  bool planned = false;
  std::bitset<CUDNN_PARAM_BN_DBIAS_PLACEHOLDER + 1> given =
      {};  // The labels that are not null or zero.
};

Outcome Create(Invocation& invocation) {
  invocation.attachment() = std::make_shared<Fusion>(Integer(invocation, "ops"));
  return RunFunction(invocation);
}

// Null for a null handle.
Fusion* FusionOf(const Invocation& invocation, const char* field) {
  const std::shared_ptr<Object>& object = invocation.object(invocation.operation().Find(field));
  return object == nullptr ? nullptr : static_cast<Fusion*>(object->attachment.get());
}

Outcome CheckPair(const Invocation& invocation, const char* pack) {
  const Fusion* plan = FusionOf(invocation, "plan");
  const Fusion* other = FusionOf(invocation, pack);
  if (plan == nullptr || other == nullptr || Native<void*>(invocation, "handle") == nullptr) {
    return {CUDNN_STATUS_BAD_PARAM, "the handle, the plan or the pack is null"};
  }
  if (plan->ops == other->ops) return {};
  return {CUDNN_STATUS_BAD_PARAM, "the plan and the pack are for different operations"};
}

// cuDNN would follow a null.
Outcome CheckComplete(const Fusion& pack) {
  if (pack.ops > CUDNN_FUSED_BN_FINALIZE_STATISTICS_INFERENCE) {
    return {CUDNN_STATUS_NOT_SUPPORTED, "cuDNN reserves this sequence for future use"};
  }
  const auto& given = pack.given;
  const bool finalizes = pack.ops >= CUDNN_FUSED_BN_FINALIZE_STATISTICS_TRAINING;
  const bool scales =
      given[CUDNN_PARAM_BN_EQSCALE_PLACEHOLDER] || given[CUDNN_PARAM_BN_EQBIAS_PLACEHOLDER];
  const bool sums = given[CUDNN_PARAM_YSUM_PLACEHOLDER] || given[CUDNN_PARAM_YSQSUM_PLACEHOLDER];
  if (((finalizes || scales) && !given[CUDNN_PARAM_BN_EQSCALEBIAS_DESC]) ||
      (finalizes && !given[CUDNN_PARAM_BN_SCALEBIAS_MEANVAR_DESC]) ||
      (sums && !given[CUDNN_PARAM_YSTATS_DESC])) {
    return {CUDNN_STATUS_BAD_PARAM, "constPack lacks the descriptor of a scale, a bias or a sum"};
  }
  return {};
}

Outcome UnknownLabel(const Invocation& invocation) {
  return {CUDNN_STATUS_BAD_PARAM,
          absl::StrCat("this server knows no label ", Integer(invocation, "param_label"))};
}

void* ConstParam(const Invocation& invocation, FusedParam kind, int* number) {
  switch (kind) {
    case FusedParam::kTensor:
      return Native<void*>(invocation, "tensor");
    case FusedParam::kFilter:
      return Native<void*>(invocation, "filter");
    case FusedParam::kConvolution:
      return Native<void*>(invocation, "convolution");
    case FusedParam::kActivation:
      return Native<void*>(invocation, "activation");
    default:
      return number;
  }
}

// Zero for a descriptor that is not set.
int DataTypeOf(const Invocation& invocation, FusedParam kind, void* descriptor) {
  cudnnDataType_t type = {};
  cudnnTensorFormat_t format = {};
  int rank = 0;
  int unused[2][2 * CUDNN_DIM_MAX];
  if (kind == FusedParam::kTensor) {
    GPUWIRE_FIND_ONCE(invocation, cudnnGetTensorNdDescriptor)(
        static_cast<cudnnTensorDescriptor_t>(descriptor), CUDNN_DIM_MAX, &type, &rank, unused[0],
        unused[1]);
  } else {
    GPUWIRE_FIND_ONCE(invocation, cudnnGetFilterNdDescriptor)(
        static_cast<cudnnFilterDescriptor_t>(descriptor), CUDNN_DIM_MAX, &type, &format, &rank,
        unused[0]);
  }
  return type;
}

}  // namespace

Outcome HandleCreateFusedOpsConstParamPack(Invocation& invocation) { return Create(invocation); }
Outcome HandleCreateFusedOpsVariantParamPack(Invocation& invocation) { return Create(invocation); }
Outcome HandleCreateFusedOpsPlan(Invocation& invocation) { return Create(invocation); }

Outcome HandleSetFusedConstAttribute(Invocation& invocation) {
  const auto set = GPUWIRE_FIND_ONCE(invocation, cudnnSetFusedOpsConstParamPackAttribute);
  if (set == nullptr) return Lacking(invocation);
  const FusedParam kind = FusedConstParam(Integer(invocation, "param_label"));
  if (kind == FusedParam::kUnknown) return UnknownLabel(invocation);
  int number = Integer(invocation, "value");
  const auto label = Integer<cudnnFusedOpsConstParamLabel_t>(invocation, "param_label");
  const void* const param = ConstParam(invocation, kind, &number);
  const cudnnStatus_t status =
      set(Native<cudnnFusedOpsConstParamPack_t>(invocation, "const_pack"), label, param);
  if (Fusion* pack = FusionOf(invocation, "const_pack");
      pack != nullptr && status == CUDNN_STATUS_SUCCESS) {
    pack->given[label] = kind == FusedParam::kNumber ? number != 0 : param != nullptr;
  }
  return invocation.FromBackend(status);
}

Outcome HandleGetFusedConstAttribute(Invocation& invocation) {
  const auto get = GPUWIRE_FIND_ONCE(invocation, cudnnGetFusedOpsConstParamPackAttribute);
  if (get == nullptr) return Lacking(invocation);
  const FusedParam kind = FusedConstParam(Integer(invocation, "param_label"));
  if (kind == FusedParam::kUnknown) return UnknownLabel(invocation);
  int value = 0;
  int is_null = 0;
  void* const param = ConstParam(invocation, kind, &value);
  const cudnnStatus_t status =
      get(Native<cudnnFusedOpsConstParamPack_t>(invocation, "const_pack"),
          Integer<cudnnFusedOpsConstParamLabel_t>(invocation, "param_label"), param, &is_null);
  if (status != CUDNN_STATUS_SUCCESS) return invocation.FromBackend(status);
  if (is_null == 0 && (kind == FusedParam::kTensor || kind == FusedParam::kFilter))
    value = DataTypeOf(invocation, kind, param);
  for (const auto& [field, trait, number] : wire::NewTraits(invocation.operation(), invocation)) {
    if (invocation.object(field) != nullptr) invocation.object(field)->traits[trait] = number;
  }
  invocation.Answer("value", wire::ToSlot(value));
  invocation.Answer("is_null", wire::ToSlot(is_null));
  return {};
}

Outcome HandleSetFusedVariantAttribute(Invocation& invocation) {
  const auto set = GPUWIRE_FIND_ONCE(invocation, cudnnSetFusedOpsVariantParamPackAttribute);
  if (set == nullptr) return Lacking(invocation);
  const int label = Integer(invocation, "param_label");
  const FusedParam kind = FusedVariantParam(label);
  if (kind == FusedParam::kUnknown) return UnknownLabel(invocation);
  uint64_t number =
      invocation.number(label == CUDNN_SCALAR_DOUBLE_BN_EXP_AVG_FACTOR ? "factor" : "number");
  return invocation.FromBackend(
      set(Native<cudnnFusedOpsVariantParamPack_t>(invocation, "var_pack"),
          static_cast<cudnnFusedOpsVariantParamLabel_t>(label),
          kind == FusedParam::kNumber ? &number : wire::FromSlot<void*>(invocation.number("ptr"))));
}

Outcome HandleGetFusedVariantAttribute(Invocation& invocation) {
  const auto get = GPUWIRE_FIND_ONCE(invocation, cudnnGetFusedOpsVariantParamPackAttribute);
  if (get == nullptr) return Lacking(invocation);
  const int label = Integer(invocation, "param_label");
  if (FusedVariantParam(label) == FusedParam::kUnknown) return UnknownLabel(invocation);
  uint64_t value = 0;
  const cudnnStatus_t status = get(Native<cudnnFusedOpsVariantParamPack_t>(invocation, "var_pack"),
                                   static_cast<cudnnFusedOpsVariantParamLabel_t>(label), &value);
  invocation.Answer("value", value);
  return invocation.FromBackend(status);
}

Outcome HandleMakeFusedOpsPlan(Invocation& invocation) {
  Outcome outcome = CheckPair(invocation, "const_pack");
  if (outcome.ok()) outcome = CheckComplete(*FusionOf(invocation, "const_pack"));
  if (!outcome.ok()) return outcome;
  outcome = RunFunction(invocation);
  FusionOf(invocation, "plan")->planned = outcome.ok();
  return outcome;
}

Outcome HandleFusedOpsExecute(Invocation& invocation) {
  if (Outcome outcome = CheckPair(invocation, "var_pack"); !outcome.ok()) return outcome;
  if (FusionOf(invocation, "plan")->planned) return RunFunction(invocation);
  return {CUDNN_STATUS_NOT_INITIALIZED, "cudnnMakeFusedOpsPlan has not succeeded for this plan"};
}

}  // namespace gpuwire::worker
