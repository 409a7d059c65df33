// cuDNN takes the lengths of CTC's host arrays from a descriptor and from one another.

#include <span>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

Outcome CheckLengths(const Invocation& invocation, const uint64_t* slots) {
  const wire::OperationSpec& operation = invocation.operation();
  const auto refuse = [&](const auto&... words) {
    return invocation.Refuse(wire::Failure::kInvalidValue, absl::StrCat(words...));
  };
  const int64_t batch = invocation.Query("gpuwireCtcBatch", operation.Find("probs_desc"));
  if (invocation.Number(operation.Find("batch_size")) != batch)
    return refuse("batch_size must be ", batch);
  int64_t labels = 0;
  for (const int length :
       std::span(wire::FromSlot<const int*>(slots[operation.Find("label_lengths")]), batch)) {
    if (length < 0) return refuse("a label's length is negative");
    labels += length;
  }
  if (invocation.Number(operation.Find("label_count")) == labels) return {};
  return refuse("label_count must be ", labels);
}

// cuDNN crashes without the gradients' descriptor.
Outcome DescribeGradients(const Invocation& invocation, uint64_t* slots) {
  const wire::OperationSpec& operation = invocation.operation();
  uint64_t& descriptor = slots[operation.Find("gradients_desc")];
  if (descriptor != 0) return {};
  descriptor = slots[operation.Find("probs_desc")];
  if (invocation.number("gradients") == 0) return {};
  return invocation.Refuse(wire::Failure::kInvalidValue, "the gradients have no descriptor");
}

}  // namespace

Outcome HandleGetCtcLossWorkspaceSize(Invocation& invocation) {
  return RunFunction(invocation, [&](uint64_t* slots) { return CheckLengths(invocation, slots); });
}

Outcome HandleCtcLoss(Invocation& invocation) {
  return RunFunction(invocation, [&](uint64_t* slots) {
    const Outcome outcome = CheckLengths(invocation, slots);
    return outcome.ok() ? DescribeGradients(invocation, slots) : outcome;
  });
}

Outcome HandleCtcLossV8(Invocation& invocation) {
  return RunFunction(invocation,
                     [&](uint64_t* slots) { return DescribeGradients(invocation, slots); });
}

}  // namespace gpuwire::worker
