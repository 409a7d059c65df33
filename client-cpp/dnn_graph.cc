#include "client-cpp/dnn_graph.h"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <utility>
#include <vector>

#include "client-cpp/dnn_packs.h"
#include "client_helpers.h"
#include "common/dnn_attributes.h"

namespace gpuwire::client {
namespace {

using Words = std::vector<uint64_t>;

void AppendAsWords(Words& words, const void* bytes, size_t size) {
  const size_t start = words.size();
  words.resize(start + WordsFor(size));
  if (size != 0) std::memcpy(words.data() + start, bytes, size);
}

Outcome ReadElements(const GraphAttribute& attribute, const void* array, Words& words) {
  const size_t count = array == nullptr ? 0 : std::max<int64_t>(attribute.count, 0);
  const size_t element = AttributeElementBytes(attribute.type);
  if (element != 0 && count > kMaxAttributeBytes / element) {
    return {CUDNN_STATUS_BAD_PARAM, "arrayOfElements has more than 3 MiB"};
  }
  AppendAsWords(words, array, count * element);
  return {};
}

void Remember(const GraphAttribute& attribute, const Words& words) {
  if (attribute.name == CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS) {
    ChangePack(attribute.descriptor,
               [&](Pack& pack) { pack.ids.assign(words.begin(), words.end()); });
  } else if (attribute.name == CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS) {
    ChangePack(attribute.descriptor, [&](Pack& pack) { pack.pointers = words; });
  } else if (attribute.name == CUDNN_ATTR_VARIANT_PACK_WORKSPACE && !words.empty()) {
    ChangePack(attribute.descriptor, [&](Pack& pack) { pack.workspace = words[0]; });
  }
}

// The worker has filled these descriptors, so each is now like no other.
void MarkFilled(const Caller& caller, const Words& ids) {
  const size_t set = wire::Functions()[helper::kBackendSetAttribute].operation;
  Connection::Mirror& mirror = caller.connection.mirror;
  const std::scoped_lock lock(mirror.mutex);
  for (const uint64_t id : ids) {
    const auto found = mirror.handles.find(id);
    if (found != mirror.handles.end())
      found->second.Spoil(wire::Operations()[set].fields[0].setting);
  }
}

bool IsOnHost(uint64_t pointer) { return pointer != 0 && !IsDeviceAddress(pointer); }

// Reads the tensors that the plan takes by value, and takes them out of the pack. It leaves one
// whose pointer is not to the host for the worker to refuse.
Outcome ReadValues(const Caller& caller, void* plan, Pack& pack, Words& values) {
  if (std::ranges::none_of(pack.pointers, IsOnHost)) return {};
  Extras extras;
  if (Outcome outcome = caller.Call(extras, helper::kBackendListByValue, plan); !outcome.ok())
    return outcome;
  Words tensors;
  AppendAsWords(tensors, extras.returned.text.data(), extras.returned.text.size());
  for (size_t i = 0; i < std::min(pack.ids.size(), pack.pointers.size()); ++i) {
    for (size_t j = 0; j + 1 < tensors.size(); j += 2) {
      if (tensors[j] != wire::ToSlot(pack.ids[i]) || !IsOnHost(pack.pointers[i])) continue;
      AppendAsWords(values, wire::FromSlot<void*>(std::exchange(pack.pointers[i], 0)),
                    std::min<size_t>(tensors[j + 1], kMaxByValueBytes));
    }
  }
  return {};
}

}  // namespace

cudnnStatus_t SetGraphAttribute(const char* function, const GraphAttribute& attribute,
                                const void* array) {
  return InDnn(function, [&](const Caller& caller) -> Outcome {
    Words words;
    Outcome outcome = CheckOnHost(array, "arrayOfElements");
    if (outcome.ok()) outcome = ReadElements(attribute, array, words);
    if (!outcome.ok()) return outcome;
    Words sent = words;
    if (attribute.type == CUDNN_TYPE_VOID_PTR) {
      for (uint64_t& word : sent) word = DeviceAddressOf(caller, word);
    }
    // The type gives all arrays but one a length of zero.
    const uint64_t* elements = sent.data();
    outcome = caller.Call(helper::kBackendSetAttribute, attribute.descriptor, attribute.name,
                          attribute.type, attribute.count, elements, elements, elements,
                          IsReferenceType(attribute.type) ? 0 : sent.size(), elements);
    if (outcome.ok()) Remember(attribute, words);
    return outcome;
  });
}

cudnnStatus_t GetGraphAttribute(const char* function, const GraphAttribute& attribute,
                                int64_t* count, void* array) {
  return InDnn(function, [&](const Caller& caller) -> Outcome {
    if (count == nullptr && array == nullptr)
      return {CUDNN_STATUS_BAD_PARAM, "elementCount and arrayOfElements are both null"};
    const auto& [descriptor, name, type, requested] = attribute;
    Words targets;
    Outcome outcome = CheckOnHost(array, "arrayOfElements");
    if (outcome.ok() && type == CUDNN_TYPE_BACKEND_DESCRIPTOR)
      outcome = ReadElements(attribute, array, targets);
    if (!outcome.ok()) return outcome;
    int64_t unused = 0;
    if (count == nullptr) count = &unused;
    Extras extras;
    outcome = IsNumberType(type)
                  ? caller.Call(extras, helper::kBackendGetAttribute, descriptor, name, type,
                                requested, array == nullptr, count)
                  : caller.Call(extras, helper::kBackendFetchAttribute, descriptor, name, type,
                                requested, array == nullptr, targets.data(), count);
    MarkFilled(caller, targets);
    if (array != nullptr && type != CUDNN_TYPE_BACKEND_DESCRIPTOR) {
      const size_t room = std::clamp<int64_t>(requested, 0, kMaxAttributeBytes);
      extras.returned.text.copy(static_cast<char*>(array), room * AttributeElementBytes(type));
    }
    return outcome;
  });
}

cudnnStatus_t ExecuteGraph(const char* function, cudnnHandle_t handle, void* plan,
                           void* variant_pack) {
  return InDnn(function, [&](const Caller& caller) -> Outcome {
    Pack pack = FindPack(variant_pack);
    Words values;
    uint64_t operand = 0;
    Outcome outcome = ReadValues(caller, plan, pack, values);
    if (outcome.ok()) outcome = MakeCoherent(caller, pack, operand);
    if (!outcome.ok()) return outcome;
    return caller.Call(helper::kBackendExecute, handle, plan, variant_pack, operand, values.size(),
                       values.data());
  });
}

cudnnStatus_t DestroyGraphDescriptor(const char* function, const void* descriptor) {
  return DestroyPack(function, helper::kBackendDestroyDescriptor, descriptor);
}

}  // namespace gpuwire::client
