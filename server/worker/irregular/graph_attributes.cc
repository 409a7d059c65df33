// Sets and gives the attributes of cuDNN's backend descriptors, by their type.

#include <algorithm>
#include <cstring>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "common/dnn_attributes.h"
#include "server/worker/dnn_function.h"
#include "server/worker/graph_node.h"
#include "server/worker/graph_rules.h"
#include "server/worker/graph_texts.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;

// Zeros after every array, which also end a text.
constexpr size_t kSlackWords = 128;

// One call about one attribute.
class Attribute {
 public:
  Attribute(Invocation& invocation, const char* count)
      : invocation_(invocation),
        node_(NodeOf(invocation, "descriptor")),
        name_(Integer(invocation, "attribute_name")),
        type_(Integer(invocation, "attribute_type")),
        count_(static_cast<int64_t>(invocation.number(count))),
        element_(AttributeElementBytes(type_)) {}

  Outcome Set() {
    const auto set = GPUWIRE_FIND_ONCE(invocation_, cudnnBackendSetAttribute);
    if (set == nullptr) return Lacking(invocation_);
    if (node_ != nullptr && node_->finalized)
      return {CUDNN_STATUS_BAD_PARAM, "the descriptor is finalized"};
    Outcome outcome = Check();
    if (outcome.ok())
      outcome = Unpack(type_ == CUDNN_TYPE_HANDLE               ? "handles"
                       : type_ == CUDNN_TYPE_BACKEND_DESCRIPTOR ? "descriptors"
                       : type_ == CUDNN_TYPE_VOID_PTR           ? "addresses"
                                                                : "words");
    if (outcome.ok()) outcome = Translate();
    if (!outcome.ok()) return outcome;
    const cudnnStatus_t status = set(node_->native, name(), type(), count_, words_.data());
    if (status != CUDNN_STATUS_SUCCESS) return invocation_.FromBackend(status);
    words_.resize(IsNumberType(type_) || type_ == CUDNN_TYPE_VOID_PTR ? WordsFor(bytes().size())
                                                                      : 0);
    node_->attributes[name_] = std::move(words_);
    return {};
  }

  Outcome Get() {
    if (GPUWIRE_FIND_ONCE(invocation_, cudnnBackendGetAttribute) == nullptr)
      return Lacking(invocation_);
    const bool only_counts = invocation_.number("only_counts") != 0;
    if (node_ == nullptr || (AsksAboutDescriptor() && (only_counts || size() == 0))) {
      return {CUDNN_STATUS_BAD_PARAM, "the descriptor, or the one to ask it about, is null"};
    }
    Outcome outcome = Check();
    if (!outcome.ok()) return outcome;
    const std::scoped_lock lock(node_->asking);
    int64_t found = 0;
    if (only_counts) {
      outcome = Ask(std::min<int64_t>(count_, 0), found, nullptr);
    } else if (type_ == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
      outcome = GetDescriptors(found);
    } else {
      outcome = GetElements(found);
    }
    if (!outcome.ok()) return outcome;
    invocation_.Answer("element_count", found);
    if (!words_.empty() && type_ != CUDNN_TYPE_BACKEND_DESCRIPTOR) {
      wire::AppendBytes(invocation_.response(), invocation_.operation().response()[1].number,
                        bytes());
    }
    return {};
  }

 private:
  cudnnBackendAttributeName_t name() const {
    return wire::FromSlot<cudnnBackendAttributeName_t>(name_);
  }
  cudnnBackendAttributeType_t type() const {
    return wire::FromSlot<cudnnBackendAttributeType_t>(type_);
  }
  size_t size() const { return std::max<int64_t>(count_, 0); }
  std::string_view bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), size() * element_};
  }
  std::span<uint64_t> references() { return std::span(words_).first(size()); }

  // Getting these reads the array, and the count is the answer.
  bool AsksAboutDescriptor() const {
    return name_ == CUDNN_ATTR_KERNEL_CACHE_IS_ENGINECFG_KERNEL_CACHED ||
           name_ == CUDNN_ATTR_OPERATIONGRAPH_IS_SAME_TOPOLOGY;
  }

  Outcome Check() {
    if (node_ == nullptr) return {CUDNN_STATUS_BAD_PARAM_NULL_POINTER, "descriptor is null"};
    return CheckAttributeType(name_, type_, kind_);
  }

  Outcome Unpack(const char* field) {
    if (size() <= kMaxAttributeBytes / element_) {
      const size_t count = WordsFor(size() * element_);
      words_.resize(count + kSlackWords);
      if (invocation_.Unpack(field, words_.data(), count)) {
        std::memset(reinterpret_cast<char*>(words_.data()) + bytes().size(), 0, sizeof(uint64_t));
        return {};
      }
    }
    return {CUDNN_STATUS_BAD_PARAM,
            StrCat("the array is null, too large, or does not have ", count_, " elements")};
  }

  // Another thread may have destroyed it since the call's checks.
  Outcome Find(uint64_t id, const char* field, std::shared_ptr<Object>& object) const {
    const wire::OperationSpec& operation = invocation_.operation();
    object = invocation_.session().objects.Find(id);
    if (object != nullptr && object->kind == operation.fields[operation.Find(field)].kind)
      return {};
    return {CUDNN_STATUS_BAD_PARAM_NULL_POINTER, "an element is null, or has just been destroyed"};
  }

  Outcome FindDescriptor(uint64_t id, std::shared_ptr<Object>& object) const {
    if (Outcome outcome = Find(id, "descriptors", object); !outcome.ok()) return outcome;
    const int type = SlotOf(*object).load()->type;
    if (IsOfKind(type, kind_)) return {};
    return {CUDNN_STATUS_BAD_PARAM_DESCRIPTOR_TYPE,
            StrCat("attribute ", name_, " takes no descriptor of type ", type)};
  }

  Outcome FindFinalized(uint64_t id, std::shared_ptr<GraphNode>& node) const {
    std::shared_ptr<Object> object;
    if (Outcome outcome = FindDescriptor(id, object); !outcome.ok()) return outcome;
    node = SlotOf(*object);
    if (node->finalized) return {};
    return {CUDNN_STATUS_BAD_PARAM_NOT_FINALIZED,
            "a descriptor must be finalized before it becomes an attribute"};
  }

  // Turns the words of the request into cuDNN's array. What that names is kept even if cuDNN then
  // fails, as it may have stored a part.
  Outcome Translate() {
    switch (type_) {
      case CUDNN_TYPE_HANDLE:
        for (uint64_t& word : references()) {
          std::shared_ptr<Object> handle;
          if (Outcome outcome = Find(word, "handles", handle); !outcome.ok()) return outcome;
          node_->handles.insert(handle);
          word = wire::ToSlot(handle->native);
        }
        return {};
      case CUDNN_TYPE_BACKEND_DESCRIPTOR:
        for (uint64_t& word : references()) {
          if (word == 0 && kind_ == CUDNN_BACKEND_TENSOR_DESCRIPTOR)
            continue;  // Some are optional.
          std::shared_ptr<GraphNode> source;
          Outcome outcome = FindFinalized(word, source);
          if (outcome.ok()) outcome = node_->DependOn(source);
          if (!outcome.ok()) return outcome;
          word = wire::ToSlot(source->native);
        }
        return {};
      case CUDNN_TYPE_CHAR:
        return RestoreText();
      case CUDNN_TYPE_BOOLEAN:
        for (char& flag : std::span(reinterpret_cast<char*>(words_.data()), size()))
          flag = flag != 0 ? 1 : 0;
        return {};
      default:
        std::vector<int32_t> numbers(element_ == sizeof(int32_t) ? size() : 0);
        bytes().copy(reinterpret_cast<char*>(numbers.data()), numbers.size() * sizeof(int32_t));
        return CheckEnumerators(type_, numbers);
    }
  }

  Outcome RestoreText() {
    const std::optional<GraphText> original = FindGraphText(name_, bytes());
    if (!original)
      return {CUDNN_STATUS_NOT_SUPPORTED,
              "only a JSON text that this session has been given lately can be set"};
    original->text.copy(reinterpret_cast<char*>(words_.data()), size());
    node_->by_value.insert(original->by_value.begin(), original->by_value.end());
    return {};
  }

  Outcome Ask(int64_t room, int64_t& found, void* array) const {
    found = room;  // Not every attribute stores it.
    return invocation_.FromBackend(GPUWIRE_FIND_ONCE(invocation_, cudnnBackendGetAttribute)(
        node_->native, name(), type(), room, &found, array));
  }

  Outcome GetElements(int64_t& found) {
    const auto most = static_cast<int64_t>(kMaxAttributeBytes / element_);
    int64_t length = 0;
    if (type_ == CUDNN_TYPE_CHAR) {
      if (Outcome outcome = Ask(0, length, nullptr); !outcome.ok()) return outcome;
      if (length > most) return {CUDNN_STATUS_NOT_SUPPORTED, "the text is longer than 3 MiB"};
    }
    count_ = std::min(count_, most);
    words_.resize(WordsFor(std::max<size_t>(size(), length) * element_) + kSlackWords);
    if (Outcome outcome = Ask(count_, found, words_.data()); !outcome.ok()) return outcome;
    count_ = std::min(count_, found);
    if (type_ == CUDNN_TYPE_CHAR && size() != 0) {
      KeepGraphText({name_, std::string(bytes()), node_->by_value})
          .copy(reinterpret_cast<char*>(words_.data()), size());
    }
    if (type_ == CUDNN_TYPE_HANDLE) {
      for (uint64_t& word : references()) word = IdOfHandle(word);
    }
    return {};
  }

  uint64_t IdOfHandle(uint64_t native) const {
    for (const std::shared_ptr<Object>& handle : node_->handles) {
      if (wire::ToSlot(handle->native) == native) return handle->id;
    }
    return 0;
  }

  // cuDNN fills new descriptors, which then take the place of the client's.
  Outcome GetDescriptors(int64_t& found) {
    if (Outcome outcome = Unpack("descriptors"); !outcome.ok()) return outcome;
    const bool reads = AsksAboutDescriptor();
    if (size() == 0) return Ask(count_, found, nullptr);
    std::vector<std::shared_ptr<Object>> targets(size());
    std::vector<std::shared_ptr<GraphNode>> nodes(size());
    for (size_t i = 0; i < size(); ++i) {
      Outcome outcome =
          reads ? FindFinalized(words_[i], nodes[i]) : FindDescriptor(words_[i], targets[i]);
      if (outcome.ok() && !reads)
        outcome = NewNode(invocation_, SlotOf(*targets[i]).load()->type, nodes[i]);
      if (!outcome.ok()) return outcome;
      words_[i] = wire::ToSlot(nodes[i]->native);
    }
    if (Outcome outcome = Ask(count_, found, words_.data()); !outcome.ok() || reads) return outcome;
    for (int64_t i = 0; i < std::min(count_, found); ++i) {
      if (words_[i] != wire::ToSlot(nodes[i]->native) || !node_->finalized) {
        return {CUDNN_STATUS_NOT_SUPPORTED, "cuDNN has given no finalized copy of the descriptor"};
      }
      if (Outcome outcome = nodes[i]->DependOn(node_); !outcome.ok()) return outcome;
      nodes[i]->finalized = true;
      SlotOf(*targets[i]) = nodes[i];
    }
    return {};
  }

  Invocation& invocation_;
  const std::shared_ptr<GraphNode> node_;
  const int name_;
  const int type_;
  int64_t count_;
  const size_t element_;
  int kind_ = 0;
  std::vector<uint64_t> words_;
};

}  // namespace

Outcome HandleBackendSetAttribute(Invocation& invocation) {
  return Attribute(invocation, "element_count").Set();
}

Outcome HandleBackendFetchAttribute(Invocation& invocation) {
  return Attribute(invocation, "requested_element_count").Get();
}

Outcome HandleBackendGetAttribute(Invocation& invocation) {
  if (IsNumberType(Integer(invocation, "attribute_type")))
    return HandleBackendFetchAttribute(invocation);
  return {CUDNN_STATUS_BAD_PARAM_ATTRIBUTE_TYPE, "this type needs BackendFetchAttribute"};
}

}  // namespace gpuwire::worker
