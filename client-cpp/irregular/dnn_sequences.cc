// Attention and CTC, whose host arrays are as long as a descriptor says. The client remembers the
// descriptor's answer, so asking costs no round trip.

#include <algorithm>
#include <cstdint>

#include "client-cpp/invoke.h"
#include "client-cpp/reserved_pages.h"
#include "client_helpers.h"
#include "common/cuda_api.h"

namespace {

namespace helper = gpuwire::client::helper;

template <typename... Arguments>
cudnnStatus_t Call(size_t function, Arguments... arguments) {
  return static_cast<cudnnStatus_t>(gpuwire::client::Invoke(function, arguments...).status);
}

// A negative `current` is every time step.
template <typename... Arguments>
cudnnStatus_t Attend(size_t function, cudnnSeqDataDescriptor_t queries, int current,
                     Arguments... arguments) {
  int steps = 0;
  const cudnnStatus_t status = cudnnGetSeqDataDescriptor(queries, nullptr, nullptr, 1, &steps,
                                                         nullptr, nullptr, 0, nullptr, nullptr);
  if (status != CUDNN_STATUS_SUCCESS) return status;
  const int windows = current < 0 || current >= steps ? steps : current + 1;
  // No lengths are on the host.
  return Call(function, arguments..., windows, 0, 0, 0, 0);
}

template <typename... Arguments>
cudnnStatus_t CallWithLabels(size_t function, cudnnTensorDescriptor_t probabilities,
                             const int* lengths, Arguments... arguments) {
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  int rank = 0;
  int dims[2] = {};
  int strides[2] = {};
  const cudnnStatus_t status =
      cudnnGetTensorNdDescriptor(probabilities, 2, &type, &rank, dims, strides);
  if (status != CUDNN_STATUS_SUCCESS) return status;
  // The call refuses lengths that cannot be read.
  const bool readable =
      lengths != nullptr && !gpuwire::client::IsDeviceAddress(gpuwire::wire::ToSlot(lengths));
  int64_t labels = 0;
  for (int i = 0; readable && i < dims[1]; ++i) labels += std::max(lengths[i], 0);
  return Call(function, arguments..., dims[1], labels);
}

}  // namespace

extern "C" cudnnStatus_t cudnnMultiHeadAttnForward(
    cudnnHandle_t handle, cudnnAttnDescriptor_t attnDesc, int currIdx, const int loWinIdx[],
    const int hiWinIdx[], const int devSeqLengthsQO[], const int devSeqLengthsKV[],
    cudnnSeqDataDescriptor_t qDesc, const void* queries, const void* residuals,
    cudnnSeqDataDescriptor_t kDesc, const void* keys, cudnnSeqDataDescriptor_t vDesc,
    const void* values, cudnnSeqDataDescriptor_t oDesc, void* out, size_t weightSizeInBytes,
    const void* weights, size_t workSpaceSizeInBytes, void* workSpace,
    size_t reserveSpaceSizeInBytes, void* reserveSpace) {
  return Attend(helper::kMultiHeadAttnForwardCall, qDesc, currIdx, handle, attnDesc, currIdx,
                loWinIdx, hiWinIdx, devSeqLengthsQO, devSeqLengthsKV, qDesc, queries, residuals,
                kDesc, keys, vDesc, values, oDesc, out, weightSizeInBytes, weights,
                workSpaceSizeInBytes, workSpace, reserveSpaceSizeInBytes, reserveSpace);
}

extern "C" cudnnStatus_t cudnnMultiHeadAttnBackwardData(
    cudnnHandle_t handle, cudnnAttnDescriptor_t attnDesc, const int loWinIdx[],
    const int hiWinIdx[], const int devSeqLengthsDQDO[], const int devSeqLengthsDKDV[],
    cudnnSeqDataDescriptor_t doDesc, const void* dout, cudnnSeqDataDescriptor_t dqDesc,
    void* dqueries, const void* queries, cudnnSeqDataDescriptor_t dkDesc, void* dkeys,
    const void* keys, cudnnSeqDataDescriptor_t dvDesc, void* dvalues, const void* values,
    size_t weightSizeInBytes, const void* weights, size_t workSpaceSizeInBytes, void* workSpace,
    size_t reserveSpaceSizeInBytes, void* reserveSpace) {
  return Attend(helper::kMultiHeadAttnBackwardDataCall, dqDesc, -1, handle, attnDesc, loWinIdx,
                hiWinIdx, devSeqLengthsDQDO, devSeqLengthsDKDV, doDesc, dout, dqDesc, dqueries,
                queries, dkDesc, dkeys, keys, dvDesc, dvalues, values, weightSizeInBytes, weights,
                workSpaceSizeInBytes, workSpace, reserveSpaceSizeInBytes, reserveSpace);
}

extern "C" cudnnStatus_t cudnnGetCTCLossWorkspaceSize(
    cudnnHandle_t handle, cudnnTensorDescriptor_t probsDesc, cudnnTensorDescriptor_t gradientsDesc,
    const int* labels, const int* labelLengths, const int* inputLengths, cudnnCTCLossAlgo_t algo,
    cudnnCTCLossDescriptor_t ctcLossDesc, size_t* sizeInBytes) {
  return CallWithLabels(helper::kGetCtcLossWorkspaceSizeCall, probsDesc, labelLengths, handle,
                        probsDesc, gradientsDesc, labels, labelLengths, inputLengths, algo,
                        ctcLossDesc, sizeInBytes);
}

extern "C" cudnnStatus_t cudnnCTCLoss(cudnnHandle_t handle, cudnnTensorDescriptor_t probsDesc,
                                      const void* probs, const int hostLabels[],
                                      const int hostLabelLengths[], const int hostInputLengths[],
                                      void* costs, cudnnTensorDescriptor_t gradientsDesc,
                                      void* gradients, cudnnCTCLossAlgo_t algo,
                                      cudnnCTCLossDescriptor_t ctcLossDesc, void* workspace,
                                      size_t workSpaceSizeInBytes) {
  return CallWithLabels(helper::kCtcLossCall, probsDesc, hostLabelLengths, handle, probsDesc, probs,
                        hostLabels, hostLabelLengths, hostInputLengths, costs, gradientsDesc,
                        gradients, algo, ctcLossDesc, workspace, workSpaceSizeInBytes);
}
