// cuDNN takes the lengths of attention's host arrays from the descriptors, and so must the worker.

#include <algorithm>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "proto/wire/c_function.h"
#include "proto/wire/protocol.h"
#include "server/worker/invocation.h"

namespace gpuwire::worker {
namespace {

using absl::StrCat;
using wire::Failure;
using wire::FromSlot;
using wire::ToSlot;

template <typename Function>
Function* Find(const Invocation& invocation, const char* name) {
  return reinterpret_cast<Function*>(invocation.session().backend.Find(name));
}

// The names of a side's fields.
struct Side {
  std::string_view descriptor;
  std::string_view on_device;
  std::string_view on_host;
  std::string_view count;
};

class Attention {
 public:
  explicit Attention(Invocation& invocation) : invocation_(invocation) {}
  Attention(const Attention&) = delete;
  Attention& operator=(const Attention&) = delete;
  ~Attention() {
    for (void* copy : copies_)
      Find<decltype(cudaFreeAsync)>(invocation_, "cudaFreeAsync")(copy, stream_);
  }

  // A negative `current` is every time step.
  Outcome Run(int64_t current, const Side& queries, const Side& keys, std::string_view output) {
    return RunFunction(invocation_, [&](uint64_t* slots) {
      const int64_t steps = Ask("gpuwireSeqDataSteps", queries.descriptor);
      Outcome outcome = PadWindows(current < 0 ? steps : std::min(steps, current + 1),
                                   std::max(steps, Ask("gpuwireSeqDataSteps", output)), slots);
      if (outcome.ok()) outcome = Upload(queries, slots);
      return outcome.ok() ? Upload(keys, slots) : outcome;
    });
  }

 private:
  int Field(std::string_view name) const { return invocation_.operation().Find(name); }
  int64_t Ask(const char* function, std::string_view name) const {
    return invocation_.Query(function, Field(name));
  }

  Outcome PadWindows(int64_t needed, int64_t room, uint64_t* slots) {
    if (invocation_.Number(Field("window_count")) != needed) {
      return invocation_.Refuse(Failure::kInvalidValue, StrCat("window_count must be ", needed));
    }
    if (room > static_cast<int64_t>(wire::kMaxInlineCopy / sizeof(int))) {
      return invocation_.Refuse(Failure::kNotSupported, StrCat(room, " time steps are too many"));
    }
    windows_.resize(2 * room);
    for (int* window = windows_.data(); const char* name : {"lo_win_idx", "hi_win_idx"}) {
      std::copy_n(FromSlot<const int*>(slots[Field(name)]), needed, window);
      slots[Field(name)] = ToSlot(window);
      window += room;
    }
    return {};
  }

  // JCuda 11 has these lengths in Java arrays.
  Outcome Upload(const Side& side, uint64_t* slots) {
    const int64_t count = invocation_.Number(Field(side.count));
    if (count <= 0) return {};
    if (const int64_t needed = Ask("gpuwireSeqDataSequences", side.descriptor); count < needed) {
      return invocation_.Refuse(Failure::kInvalidValue, StrCat(side.on_host, " has ", count,
                                                               " elements, but needs ", needed));
    }
    Find<decltype(cudnnGetStream)>(invocation_, "cudnnGetStream")(
        FromSlot<cudnnHandle_t>(slots[Field("handle")]), &stream_);
    void* copy = nullptr;
    if (Find<decltype(cudaMallocAsync)>(invocation_, "cudaMallocAsync")(&copy, count * sizeof(int),
                                                                        stream_) != cudaSuccess) {
      return invocation_.Refuse(Failure::kOutOfMemory, "the device has no room for the lengths");
    }
    slots[Field(side.on_device)] = ToSlot(copies_.emplace_back(copy));
    const cudaError_t status = invocation_.session().backend.cudaMemcpyAsync(
        copy, FromSlot<void*>(slots[Field(side.on_host)]), count * sizeof(int),
        cudaMemcpyHostToDevice, stream_);
    return status == cudaSuccess
               ? Outcome()
               : invocation_.Refuse(Failure::kExecutionFailed, "the lengths could not be uploaded");
  }

  Invocation& invocation_;
  std::vector<int> windows_;
  cudaStream_t stream_ = nullptr;
  std::vector<void*> copies_;
};

}  // namespace

// cuDNN multiplies the batch by the beam in 32 bits.
Outcome HandleSetSeqDataDescriptor(Invocation& invocation) {
  int dims[CUDNN_SEQDATA_DIM_COUNT];
  if (invocation.Unpack("dim_a", dims, CUDNN_SEQDATA_DIM_COUNT) &&
      int64_t{dims[CUDNN_SEQDATA_BATCH_DIM]} * dims[CUDNN_SEQDATA_BEAM_DIM] > INT32_MAX) {
    return invocation.Refuse(Failure::kInvalidValue,
                             "seq_length_array must have an element for each beam of the batch");
  }
  return RunFunction(invocation);
}

Outcome HandleMultiHeadAttnForward(Invocation& invocation) {
  return Attention(invocation)
      .Run(invocation.Number(invocation.operation().Find("curr_idx")),
           {"q_desc", "dev_seq_lengths_qo", "host_lengths_qo", "qo_count"},
           {"k_desc", "dev_seq_lengths_kv", "host_lengths_kv", "kv_count"}, "o_desc");
}

Outcome HandleMultiHeadAttnBackwardData(Invocation& invocation) {
  return Attention(invocation)
      .Run(-1, {"dq_desc", "dev_seq_lengths_dqdo", "host_lengths_qo", "qo_count"},
           {"dk_desc", "dev_seq_lengths_dkdv", "host_lengths_kv", "kv_count"}, "do_desc");
}

}  // namespace gpuwire::worker
