#include "client-cpp/dnn_fused.h"

#include <cstring>

#include "client-cpp/dnn_packs.h"
#include "client_helpers.h"
#include "common/dnn_attributes.h"

namespace gpuwire::client {
namespace {

// Calls a helper that has a field for each kind of descriptor. `param` goes into the label's.
template <typename... Rest>
Outcome CallWithParam(const Caller& caller, size_t function, const void* pack, int label,
                      const void* param, Rest... rest) {
  const auto as = [&](FusedParam kind) { return FusedConstParam(label) == kind ? param : nullptr; };
  return caller.Call(function, pack, label, as(FusedParam::kTensor), as(FusedParam::kFilter),
                     as(FusedParam::kConvolution), as(FusedParam::kActivation), rest...);
}

// As in cuDNN, null stands for zero.
template <typename Number>
Outcome ReadNumber(const void* pointer, Number& number) {
  Outcome outcome = CheckOnHost(pointer, "the label's number");
  if (outcome.ok() && pointer != nullptr) std::memcpy(&number, pointer, sizeof(number));
  return outcome;
}

}  // namespace

cudnnStatus_t SetFusedConst(const char* function, const void* pack, int label, const void* param) {
  return InDnn(function, [&](const Caller& caller) -> Outcome {
    int value = 0;
    if (FusedConstParam(label) == FusedParam::kNumber) {
      if (Outcome outcome = ReadNumber(param, value); !outcome.ok()) return outcome;
    }
    return CallWithParam(caller, helper::kSetFusedConstAttribute, pack, label, param, value);
  });
}

cudnnStatus_t GetFusedConst(const char* function, const void* pack, int label, void* param,
                            int* is_null) {
  return InDnn(function, [&](const Caller& caller) -> Outcome {
    const FusedParam kind = FusedConstParam(label);
    int value = 0;
    const auto get = [&](int data_type) {
      return CallWithParam(caller, helper::kGetFusedConstAttribute, pack, label, param, data_type,
                           kind == FusedParam::kNumber ? static_cast<int*>(param) : &value,
                           is_null);
    };
    const Outcome outcome = get(-1);
    const bool has_type = kind == FusedParam::kTensor || kind == FusedParam::kFilter;
    return outcome.ok() && has_type && *is_null == 0 ? get(value) : outcome;
  });
}

cudnnStatus_t SetFusedVariant(const char* function, const void* pack, int label, const void* ptr) {
  return InDnn(function, [&](const Caller& caller) -> Outcome {
    const FusedParam kind = FusedVariantParam(label);
    const uint64_t address =
        kind == FusedParam::kAddress ? DeviceAddressOf(caller, wire::ToSlot(ptr)) : 0;
    // A null would switch a step off. A workspace of no bytes may be anywhere.
    if (kind == FusedParam::kAddress && address == 0 && ptr != nullptr &&
        label != CUDNN_PTR_WORKSPACE) {
      return {CUDNN_STATUS_BAD_PARAM, "ptr is in no memory that the device can use"};
    }
    uint64_t bits = 0;
    Outcome outcome = kind == FusedParam::kNumber ? ReadNumber(ptr, bits) : Outcome();
    if (!outcome.ok()) return outcome;
    const bool is_factor = label == CUDNN_SCALAR_DOUBLE_BN_EXP_AVG_FACTOR;
    outcome = caller.Call(helper::kSetFusedVariantAttribute, pack, label, address,
                          is_factor ? 0 : bits, is_factor ? bits : 0);
    if (outcome.ok() && kind == FusedParam::kAddress) {
      ChangePack(pack, [&](Pack& kept) {
        kept.pointers.resize(CUDNN_PTR_BN_DBIAS + 1);
        kept.pointers[label] = address;
      });
    }
    return outcome;
  });
}

cudnnStatus_t ExecuteFused(const char* function, cudnnHandle_t handle, const void* plan,
                           const void* pack) {
  return InDnn(function, [&](const Caller& caller) -> Outcome {
    uint64_t operand = 0;
    const Outcome outcome = MakeCoherent(caller, FindPack(pack), operand);
    return outcome.ok() ? caller.Call(helper::kFusedOpsExecute, handle, plan, pack, operand)
                        : outcome;
  });
}

cudnnStatus_t DestroyFusedVariant(const char* function, const void* pack) {
  return DestroyPack(function, helper::kDestroyFusedVariantPack, pack);
}

}  // namespace gpuwire::client
