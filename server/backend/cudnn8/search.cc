// cuDNN 9 has no search among RNN algorithms. The program's workspace and reserve were sized, and
// the reserve was filled, for the descriptor's own algorithm, so that is the one candidate.

#include <functional>

#include "server/backend/cudnn8/algorithm.h"
#include "server/backend/cudnn8/settings.h"

namespace gpuwire::cudnn8 {

namespace {

cudnnStatus_t CountCandidates(cudnnHandle_t handle, cudnnRNNDescriptor_t rnn, int* count) {
  RETURN_IF_FAILED(Require(handle, count));
  RETURN_IF_FAILED(Settings().ReadFrom(rnn));
  *count = 1;
  return kOk;
}

cudnnStatus_t FromRuntime(cudaError_t status) {
  return status == cudaSuccess ? kOk : CUDNN_STATUS_EXECUTION_FAILED_CUDART;
}

cudnnStatus_t Mark(cudaStream_t stream, std::shared_ptr<CUevent_st>& owner) {
  cudaEvent_t event = nullptr;
  RETURN_IF_FAILED(FromRuntime(NATIVE(cudaEventCreate)(&event)));
  owner.reset(event, NATIVE(cudaEventDestroy));
  return FromRuntime(NATIVE(cudaEventRecord)(event, stream));
}

struct Search {
  cudnnStatus_t Time(size_t memory, const std::function<cudnnStatus_t()>& pass) const {
    if (requested <= 0) return Refuse("requestedAlgoCount must be positive");
    RETURN_IF_FAILED(Require(handle, returned, results));
    RETURN_IF_FAILED(Require(results[0]));
    Settings settings;
    RETURN_IF_FAILED(settings.ReadFrom(rnn));
    cudaStream_t stream = nullptr;
    RETURN_IF_FAILED(NATIVE(cudnnGetStream)(handle, &stream));
    std::shared_ptr<CUevent_st> start;
    std::shared_ptr<CUevent_st> end;
    RETURN_IF_FAILED(Mark(stream, start));
    RETURN_IF_FAILED(pass());
    RETURN_IF_FAILED(Mark(stream, end));
    RETURN_IF_FAILED(FromRuntime(NATIVE(cudaEventSynchronize)(end.get())));
    float milliseconds = 0;
    RETURN_IF_FAILED(
        FromRuntime(NATIVE(cudaEventElapsedTime)(&milliseconds, start.get(), end.get())));
    results[0]->Set(settings.algorithm, kOk, milliseconds, memory);
    *returned = 1;
    return kOk;
  }

  cudnnHandle_t handle;
  cudnnRNNDescriptor_t rnn;
  int requested;
  int* returned;
  cudnnAlgorithmPerformance_t* results;
};

}  // namespace

extern "C" cudnnStatus_t cudnnGetRNNForwardInferenceAlgorithmMaxCount(cudnnHandle_t handle,
                                                                      cudnnRNNDescriptor_t rnnDesc,
                                                                      int* count) {
  return CountCandidates(handle, rnnDesc, count);
}

extern "C" cudnnStatus_t cudnnFindRNNForwardInferenceAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnFilterDescriptor_t wDesc,
    const void* w, const cudnnTensorDescriptor_t* yDesc, void* y, cudnnTensorDescriptor_t hyDesc,
    void* hy, cudnnTensorDescriptor_t cyDesc, void* cy, float /*findIntensity*/,
    int requestedAlgoCount, int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults,
    void* workSpace, size_t workSpaceSizeInBytes) {
  const Search search = {handle, rnnDesc, requestedAlgoCount, returnedAlgoCount, perfResults};
  return search.Time(workSpaceSizeInBytes, [&] {
    return cudnnRNNForwardInference(handle, rnnDesc, seqLength, xDesc, x, hxDesc, hx, cxDesc, cx,
                                    wDesc, w, yDesc, y, hyDesc, hy, cyDesc, cy, workSpace,
                                    workSpaceSizeInBytes);
  });
}

extern "C" cudnnStatus_t cudnnGetRNNForwardTrainingAlgorithmMaxCount(cudnnHandle_t handle,
                                                                     cudnnRNNDescriptor_t rnnDesc,
                                                                     int* count) {
  return CountCandidates(handle, rnnDesc, count);
}

extern "C" cudnnStatus_t cudnnFindRNNForwardTrainingAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnFilterDescriptor_t wDesc,
    const void* w, const cudnnTensorDescriptor_t* yDesc, void* y, cudnnTensorDescriptor_t hyDesc,
    void* hy, cudnnTensorDescriptor_t cyDesc, void* cy, float /*findIntensity*/,
    int requestedAlgoCount, int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults,
    void* workSpace, size_t workSpaceSizeInBytes, void* reserveSpace,
    size_t reserveSpaceSizeInBytes) {
  const Search search = {handle, rnnDesc, requestedAlgoCount, returnedAlgoCount, perfResults};
  return search.Time(workSpaceSizeInBytes, [&] {
    return cudnnRNNForwardTraining(handle, rnnDesc, seqLength, xDesc, x, hxDesc, hx, cxDesc, cx,
                                   wDesc, w, yDesc, y, hyDesc, hy, cyDesc, cy, workSpace,
                                   workSpaceSizeInBytes, reserveSpace, reserveSpaceSizeInBytes);
  });
}

extern "C" cudnnStatus_t cudnnGetRNNBackwardDataAlgorithmMaxCount(cudnnHandle_t handle,
                                                                  cudnnRNNDescriptor_t rnnDesc,
                                                                  int* count) {
  return CountCandidates(handle, rnnDesc, count);
}

extern "C" cudnnStatus_t cudnnFindRNNBackwardDataAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* yDesc, const void* y, const cudnnTensorDescriptor_t* dyDesc,
    const void* dy, cudnnTensorDescriptor_t dhyDesc, const void* dhy,
    cudnnTensorDescriptor_t dcyDesc, const void* dcy, cudnnFilterDescriptor_t wDesc, const void* w,
    cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx,
    const cudnnTensorDescriptor_t* dxDesc, void* dx, cudnnTensorDescriptor_t dhxDesc, void* dhx,
    cudnnTensorDescriptor_t dcxDesc, void* dcx, float /*findIntensity*/, int requestedAlgoCount,
    int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults, void* workSpace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  const Search search = {handle, rnnDesc, requestedAlgoCount, returnedAlgoCount, perfResults};
  return search.Time(workSpaceSizeInBytes, [&] {
    return cudnnRNNBackwardData(handle, rnnDesc, seqLength, yDesc, y, dyDesc, dy, dhyDesc, dhy,
                                dcyDesc, dcy, wDesc, w, hxDesc, hx, cxDesc, cx, dxDesc, dx, dhxDesc,
                                dhx, dcxDesc, dcx, workSpace, workSpaceSizeInBytes, reserveSpace,
                                reserveSpaceSizeInBytes);
  });
}

extern "C" cudnnStatus_t cudnnGetRNNBackwardWeightsAlgorithmMaxCount(cudnnHandle_t handle,
                                                                     cudnnRNNDescriptor_t rnnDesc,
                                                                     int* count) {
  return CountCandidates(handle, rnnDesc, count);
}

extern "C" cudnnStatus_t cudnnFindRNNBackwardWeightsAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, const cudnnTensorDescriptor_t* yDesc, const void* y, float /*findIntensity*/,
    int requestedAlgoCount, int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults,
    const void* workSpace, size_t workSpaceSizeInBytes, cudnnFilterDescriptor_t dwDesc, void* dw,
    const void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  const Search search = {handle, rnnDesc, requestedAlgoCount, returnedAlgoCount, perfResults};
  return search.Time(workSpaceSizeInBytes, [&] {
    return cudnnRNNBackwardWeights(handle, rnnDesc, seqLength, xDesc, x, hxDesc, hx, yDesc, y,
                                   workSpace, workSpaceSizeInBytes, dwDesc, dw, reserveSpace,
                                   reserveSpaceSizeInBytes);
  });
}

}  // namespace gpuwire::cudnn8
