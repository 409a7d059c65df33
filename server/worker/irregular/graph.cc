// The life of cuDNN's backend descriptors, and the running of a plan.

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <vector>

#include "common/dnn_attributes.h"
#include "server/worker/dnn_function.h"
#include "server/worker/graph_node.h"
#include "server/worker/graph_rules.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;

const std::vector<uint64_t>& Words(const GraphNode& node, int name) {
  static const std::vector<uint64_t> kNone;
  const auto found = node.attributes.find(name);
  return found == node.attributes.end() ? kNone : found->second;
}

uint64_t FirstWord(const GraphNode& node, int name) {
  return Words(node, name).empty() ? 0 : Words(node, name)[0];
}

// Zero unless cuDNN reads the tensor on the host. It lets such a tensor have only one element.
size_t BytesByValue(const GraphNode& tensor) {
  if (FirstWord(tensor, CUDNN_ATTR_TENSOR_IS_BY_VALUE) == 0 ||
      FirstWord(tensor, CUDNN_ATTR_TENSOR_IS_VIRTUAL) != 0)
    return 0;
  const uint64_t lanes = std::clamp<uint64_t>(FirstWord(tensor, CUDNN_ATTR_TENSOR_VECTOR_COUNT), 1,
                                              kMaxByValueBytes + 1);
  return lanes * DataTypeBytes(static_cast<int>(FirstWord(tensor, CUDNN_ATTR_TENSOR_DATA_TYPE)));
}

Outcome CheckRunnable(const std::shared_ptr<GraphNode>& node, int type, const char* name) {
  if (node == nullptr) return {CUDNN_STATUS_BAD_PARAM, StrCat(name, " is null")};
  if (node->type != type) {
    return {CUDNN_STATUS_BAD_PARAM_DESCRIPTOR_TYPE,
            StrCat(name, " is a descriptor of type ", node->type)};
  }
  if (node->finalized || type == CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR) return {};  // As in cuDNN.
  return {CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED, StrCat(name, " is not finalized")};
}

// A copy of a variant pack for one call. Whatever cuDNN may follow on the host is in here, and
// every other address is in an allocation of the session.
class BoundPack {
 public:
  explicit BoundPack(Invocation& invocation) : invocation_(invocation) {}

  Outcome Bind(const GraphNode& plan, const GraphNode& pack) {
    const std::vector<uint64_t>& ids = Words(pack, CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS);
    std::vector<uint64_t> pointers = Words(pack, CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
    pointers.resize(ids.size());
    std::vector<uint64_t> values(
        std::min<uint64_t>(invocation_.number("word_count"), WordsFor(kMaxAttributeBytes)));
    if (!invocation_.Unpack("values", values.data(), values.size())) {
      return {CUDNN_STATUS_BAD_PARAM, "values does not have `word_count` elements"};
    }
    std::span<const uint64_t> rest = values;
    for (size_t i = 0; i < ids.size(); ++i) {
      const auto id = static_cast<int64_t>(ids[i]);
      const auto by_value = plan.by_value.find(id);
      if (by_value == plan.by_value.end()) {
        if (Outcome outcome = Lease(pointers[i]); !outcome.ok()) return outcome;
        continue;
      }
      const size_t count = WordsFor(by_value->second);
      if (rest.size() < count) {
        return {CUDNN_STATUS_BAD_PARAM, StrCat("each tensor that is passed by value, such as ", id,
                                               ", needs a pointer to host memory")};
      }
      Value& value = values_.emplace_back();
      std::ranges::copy(rest.first(count), value.words.begin());
      rest = rest.subspan(count);
      pointers[i] = wire::ToSlot(&value);
    }
    const std::vector<uint64_t>& workspace = Words(pack, CUDNN_ATTR_VARIANT_PACK_WORKSPACE);
    Outcome outcome = Lease(FirstWord(pack, CUDNN_ATTR_VARIANT_PACK_WORKSPACE));
    if (outcome.ok()) outcome = NewNode(invocation_, pack.type, copy_);
    if (outcome.ok()) outcome = Set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, CUDNN_TYPE_INT64, ids);
    if (outcome.ok())
      outcome = Set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, CUDNN_TYPE_VOID_PTR, pointers);
    if (outcome.ok())
      outcome = Set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, CUDNN_TYPE_VOID_PTR, workspace);
    if (!outcome.ok()) return outcome;
    return invocation_.FromBackend(GPUWIRE_FIND_ONCE(invocation_, cudnnBackendFinalize)(native()));
  }

  void* native() const { return copy_->native; }

 private:
  // As aligned as a tensor can reasonably ask for.
  struct alignas(256) Value {
    std::array<uint64_t, WordsFor(kMaxByValueBytes)> words = {};
  };

  Outcome Lease(uint64_t address) {
    const DeviceMemory& memory = invocation_.session().memory;
    if (address == 0 || leases_.emplace_back(memory.Find(address, 1))) return {};
    return {CUDNN_STATUS_BAD_PARAM, "an address of variantPack " + memory.Explain(address, 1)};
  }

  Outcome Set(cudnnBackendAttributeName_t name, cudnnBackendAttributeType_t type,
              const std::vector<uint64_t>& words) {
    if (words.empty()) return {};
    return invocation_.FromBackend(GPUWIRE_FIND_ONCE(invocation_, cudnnBackendSetAttribute)(
        native(), name, type, std::ssize(words), words.data()));
  }

  Invocation& invocation_;
  std::deque<Value> values_;
  std::vector<DeviceMemory::Lease> leases_;
  std::shared_ptr<GraphNode> copy_;
};

}  // namespace

Outcome HandleBackendCreateDescriptor(Invocation& invocation) {
  std::shared_ptr<GraphNode> node;
  if (Outcome outcome = NewNode(invocation, Integer(invocation, "descriptor_type"), node);
      !outcome.ok())
    return outcome;
  const wire::OperationSpec& operation = invocation.operation();
  const auto object = std::make_shared<Object>(operation.fields[operation.Find("descriptor")].kind,
                                               invocation.number("descriptor"), nullptr,
                                               invocation.envelope().device);
  object->attachment = std::make_shared<GraphSlot>(node);
  if (invocation.session().objects.Insert(object)) return {};
  return {CUDNN_STATUS_BAD_PARAM, "another thread has just taken the id"};
}

Outcome HandleBackendDestroyDescriptor(Invocation& invocation) {
  const std::shared_ptr<Object>& object = invocation.object(0);
  if (object == nullptr) return RunFunction(invocation);
  if (invocation.session().objects.Remove(*object)) return {};
  return {CUDNN_STATUS_BAD_PARAM, "another thread has just destroyed it"};
}

Outcome HandleBackendInitialize(Invocation& invocation) {
  std::shared_ptr<GraphNode> node = NodeOf(invocation, "descriptor");
  if (node == nullptr) return RunFunction(invocation);
  Outcome outcome = NewNode(invocation, node->type, node);
  if (outcome.ok())
    outcome =
        invocation.FromBackend(GPUWIRE_FIND_ONCE(invocation, cudnnBackendInitialize)(node->native));
  if (outcome.ok()) SlotOf(*invocation.object(0)) = node;
  return outcome;
}

Outcome HandleBackendFinalize(Invocation& invocation) {
  const std::shared_ptr<GraphNode> node = NodeOf(invocation, "descriptor");
  if (node == nullptr) return RunFunction(invocation);
  const bool first = !node->finalized;
  if (first && node->type == CUDNN_BACKEND_ENGINECFG_DESCRIPTOR &&
      !node->attributes.contains(CUDNN_ATTR_ENGINECFG_ENGINE)) {
    return {CUDNN_STATUS_BAD_PARAM, "the configuration has no engine"};  // cuDNN would crash.
  }
  const size_t bytes = BytesByValue(*node);
  if (bytes > kMaxByValueBytes) {
    return {CUDNN_STATUS_NOT_SUPPORTED, "the tensor is too large to be passed by value"};
  }
  const std::scoped_lock lock(node->asking);
  const cudnnStatus_t status = GPUWIRE_FIND_ONCE(invocation, cudnnBackendFinalize)(node->native);
  if (status != CUDNN_STATUS_SUCCESS || !first) return invocation.FromBackend(status);
  if (bytes != 0)
    node->by_value[static_cast<int64_t>(FirstWord(*node, CUDNN_ATTR_TENSOR_UNIQUE_ID))] = bytes;
  node->finalized = true;
  return {};
}

Outcome HandleBackendListByValue(Invocation& invocation) {
  if (GPUWIRE_FIND_ONCE(invocation, cudnnBackendExecute) == nullptr) return Lacking(invocation);
  const std::shared_ptr<GraphNode> plan = NodeOf(invocation, "execution_plan");
  if (plan == nullptr) return {};
  std::vector<uint64_t> words;
  for (const auto& [id, bytes] : plan->by_value)
    words.insert(words.end(), {wire::ToSlot(id), bytes});
  wire::AppendBytes(invocation.response(), invocation.operation().response()[0].number,
                    {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(uint64_t)});
  return {};
}

Outcome HandleBackendExecute(Invocation& invocation) {
  const auto handle = Native<cudnnHandle_t>(invocation, "handle");
  const std::shared_ptr<GraphNode> plan = NodeOf(invocation, "execution_plan");
  const std::shared_ptr<GraphNode> pack = NodeOf(invocation, "variant_pack");
  if (handle == nullptr) return {CUDNN_STATUS_BAD_PARAM, "handle is null"};
  BoundPack bound(invocation);
  Outcome outcome = CheckRunnable(plan, CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR, "executionPlan");
  if (outcome.ok())
    outcome = CheckRunnable(pack, CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR, "variantPack");
  if (outcome.ok()) outcome = bound.Bind(*plan, *pack);
  if (!outcome.ok()) return outcome;
  return invocation.FromBackend(
      GPUWIRE_FIND_ONCE(invocation, cudnnBackendExecute)(handle, plan->native, bound.native()));
}

}  // namespace gpuwire::worker
