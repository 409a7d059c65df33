// The sizes that the protos' rules query, and that cuDNN has no function for.

#include <numeric>

#include "proto/wire/saturating.h"
#include "server/backend/cudnn8/layouts.h"

namespace gpuwire::cudnn8 {

namespace {

using wire::multiply;

// Indexed by cudnnSeqDataAxis_t.
using SeqDims = std::array<int, CUDNN_SEQDATA_DIM_COUNT>;

cudnnStatus_t Read(cudnnSeqDataDescriptor_t data, cudnnDataType_t* type, SeqDims& dims) {
  return NATIVE(cudnnGetSeqDataDescriptor)(data, type, nullptr, CUDNN_SEQDATA_DIM_COUNT,
                                           dims.data(), nullptr, nullptr, 0, nullptr, nullptr);
}

}  // namespace

extern "C" cudnnStatus_t gpuwireRnnDataBytes(cudnnRNNDataDescriptor_t data, size_t* size) {
  Sequences all;
  RETURN_IF_FAILED(all.ReadFrom(data));
  const int64_t vectors = all.layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED
                              ? std::accumulate(all.lengths.begin(), all.lengths.end(), int64_t{0})
                              : multiply(all.steps, all.batch());
  *size = multiply(vectors, static_cast<int64_t>(all.width * ElementBytes(all.type)));
  return kOk;
}

extern "C" cudnnStatus_t gpuwireRnnDataSequences(cudnnRNNDataDescriptor_t data, size_t* count) {
  Sequences all;
  RETURN_IF_FAILED(all.ReadFrom(data));
  *count = all.batch();
  return kOk;
}

extern "C" cudnnStatus_t gpuwireSeqDataBytes(cudnnSeqDataDescriptor_t data, size_t* size) {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  SeqDims dims = {};
  RETURN_IF_FAILED(Read(data, &type, dims));
  *size =
      std::accumulate(dims.begin(), dims.end(), static_cast<int64_t>(ElementBytes(type)), multiply);
  return kOk;
}

extern "C" cudnnStatus_t gpuwireSeqDataSequences(cudnnSeqDataDescriptor_t data, size_t* count) {
  SeqDims dims = {};
  RETURN_IF_FAILED(Read(data, nullptr, dims));
  *count = multiply(dims[CUDNN_SEQDATA_BATCH_DIM], dims[CUDNN_SEQDATA_BEAM_DIM]);
  return kOk;
}

extern "C" cudnnStatus_t gpuwireSeqDataSteps(cudnnSeqDataDescriptor_t data, size_t* count) {
  SeqDims dims = {};
  RETURN_IF_FAILED(Read(data, nullptr, dims));
  *count = dims[CUDNN_SEQDATA_TIME_DIM];
  return kOk;
}

extern "C" cudnnStatus_t gpuwireCtcBatch(cudnnTensorDescriptor_t probabilities, size_t* count) {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  int rank = 0;
  int dims[CUDNN_DIM_MAX] = {};
  int strides[CUDNN_DIM_MAX] = {};
  RETURN_IF_FAILED(NATIVE(cudnnGetTensorNdDescriptor)(probabilities, CUDNN_DIM_MAX, &type, &rank,
                                                      dims, strides));
  *count = dims[1];
  return kOk;
}

}  // namespace gpuwire::cudnn8
