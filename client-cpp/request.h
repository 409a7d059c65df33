// One call's arguments, and what follows from them: its shape, its request message, and where its
// results go.

#ifndef GPUWIRE_CLIENT_CPP_REQUEST_H_
#define GPUWIRE_CLIENT_CPP_REQUEST_H_

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "client-cpp/connection.h"
#include "proto/wire/rows.h"
#include "proto/wire/spec.h"

namespace gpuwire::client {

struct Outcome {
  bool ok() const { return status == 0; }

  int status = 0;
  std::string detail = {};
  bool logged = false;  // The cause is in the log already.
};

// Used by the calling thread only. The methods that take the mirror need its mutex held.
class Request final : public wire::RuleInputs {
 public:
  Request(const wire::FunctionSpec& function, const uint64_t* arguments);

  // Reads the arguments and works out the shape. It refuses what cannot be sent.
  Outcome Describe(Connection::Mirror& mirror, int device, uint64_t context);

  const wire::FunctionSpec& function() const { return function_; }
  const wire::OperationSpec& operation() const { return operation_; }
  // The C argument behind a field.
  uint64_t slot(int field) const { return slots_[field]; }
  // Of a scalar, a host array or an allocation.
  uint64_t size(int field) const { return sizes_[field]; }
  // Empty if its arguments must be judged by the worker whatever has succeeded before.
  std::string_view shape() const {
    return {reinterpret_cast<const char*>(shape_.data()),
            judged_by_shape_ ? shape_.size() * sizeof(uint64_t) : 0};
  }
  // The host's side of a bulk copy. Nothing if there is none, or it cannot be copied.
  const std::optional<wire::Rows>& rows() const { return rows_; }
  // Its device addresses, in the order of a reply's extents.
  std::span<const uint64_t> addresses() const { return addresses_; }
  const Targets& targets() const { return targets_; }

  // Whether the device addresses have room for the extents that a reply gave for this shape.
  bool Fits(const Connection::Mirror& mirror, const std::vector<uint64_t>& extents) const;

  // Whether it is an upload whose device side fits no live allocation, as an array never does.
  bool OverrunsDevice(const Connection::Mirror& mirror) const;

  // Leaves a chunked copy's bytes out.
  std::string Encode(bool chunked) const;

  // Record in the mirror what the call did to its targets.
  void ApplySuccess(Connection::Mirror& mirror, int& device) const;
  void ApplyFailure(Connection::Mirror& mirror) const;

  int64_t Number(int field) const override;
  int64_t Trait(int field, int trait) const override;

 private:
  Outcome DescribeField(int field);
  Outcome DescribeInput(int field);
  // The bytes of a struct or a string that the call reads.
  std::string EncodeInput(int field) const;
  Outcome DescribeArray(int field);
  void DescribeHandle(int field);
  void DescribeUse(int kind, uint64_t id);
  void DescribeAddress(int i);
  Outcome DescribeHostMemory(int field, uint64_t bytes) const;
  void RecordKept(Handle& handle) const;
  // It includes the key, and if partial, which addresses are null and how long the arrays are.
  int SettingName(const wire::FieldSpec& field) const;
  void AddToShape(uint64_t number) { shape_.push_back(number); }
  const Handle* FindHandle(int kind, uint64_t id) const;

  const wire::FunctionSpec& function_;
  const wire::OperationSpec& operation_;
  const Connection::Mirror* mirror_ = nullptr;  // Rules read it, under its mutex.
  std::array<uint64_t, wire::kMaxFields> slots_ = {};
  std::array<uint64_t, wire::kMaxFields> sizes_ = {};  // Zero for a scalar on the device.
  absl::InlinedVector<uint64_t, 12> addresses_;
  std::optional<wire::Rows> rows_;
  absl::InlinedVector<uint64_t, wire::kMaxFields> shape_;
  bool judged_by_shape_ = true;
  Targets targets_;
};

}  // namespace gpuwire::client

#endif  // GPUWIRE_CLIENT_CPP_REQUEST_H_
