// The functions of cuDNN 8 that cuDNN 9 has removed, and that gpuwire still serves. A program that
// was written for them includes this after cudnn.h, in C or C++.

#ifndef GPUWIRE_CUDNN_LEGACY_H_
#define GPUWIRE_CUDNN_LEGACY_H_

#include <cudnn.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(modernize-use-using,modernize-redundant-void-arg,readability-identifier-naming)
typedef struct cudnnAlgorithmStruct* cudnnAlgorithmDescriptor_t;
typedef struct cudnnAlgorithmPerformanceStruct* cudnnAlgorithmPerformance_t;
typedef struct cudnnPersistentRNNPlan* cudnnPersistentRNNPlan_t;
typedef unsigned cudnnRNNPaddingMode_t;

typedef struct {
  union {
    cudnnConvolutionFwdAlgo_t convFwdAlgo;
    cudnnConvolutionBwdFilterAlgo_t convBwdFilterAlgo;
    cudnnConvolutionBwdDataAlgo_t convBwdDataAlgo;
    cudnnRNNAlgo_t RNNAlgo;
    cudnnCTCLossAlgo_t CTCLossAlgo;
  } algo;
} cudnnAlgorithm_t;

// Each checks the library of cuDNN 9 that has taken over its part.
cudnnStatus_t cudnnOpsInferVersionCheck(void);
cudnnStatus_t cudnnOpsTrainVersionCheck(void);
cudnnStatus_t cudnnCnnInferVersionCheck(void);
cudnnStatus_t cudnnCnnTrainVersionCheck(void);
cudnnStatus_t cudnnAdvInferVersionCheck(void);
cudnnStatus_t cudnnAdvTrainVersionCheck(void);

// Algorithm descriptors and performance objects. A performance object keeps a copy of the
// algorithm, in a descriptor that lives as long as it does.
cudnnStatus_t cudnnCreateAlgorithmDescriptor(cudnnAlgorithmDescriptor_t* algoDesc);
cudnnStatus_t cudnnSetAlgorithmDescriptor(cudnnAlgorithmDescriptor_t algoDesc,
                                          cudnnAlgorithm_t algorithm);
cudnnStatus_t cudnnGetAlgorithmDescriptor(cudnnAlgorithmDescriptor_t algoDesc,
                                          cudnnAlgorithm_t* algorithm);
cudnnStatus_t cudnnCopyAlgorithmDescriptor(cudnnAlgorithmDescriptor_t src,
                                           cudnnAlgorithmDescriptor_t dest);
cudnnStatus_t cudnnDestroyAlgorithmDescriptor(cudnnAlgorithmDescriptor_t algoDesc);
cudnnStatus_t cudnnCreateAlgorithmPerformance(cudnnAlgorithmPerformance_t* algoPerf,
                                              int numberToCreate);
cudnnStatus_t cudnnSetAlgorithmPerformance(cudnnAlgorithmPerformance_t algoPerf,
                                           cudnnAlgorithmDescriptor_t algoDesc,
                                           cudnnStatus_t status, float time, size_t memory);
cudnnStatus_t cudnnGetAlgorithmPerformance(cudnnAlgorithmPerformance_t algoPerf,
                                           cudnnAlgorithmDescriptor_t* algoDesc,
                                           cudnnStatus_t* status, float* time, size_t* memory);
cudnnStatus_t cudnnDestroyAlgorithmPerformance(cudnnAlgorithmPerformance_t* algoPerf,
                                               int numberToDestroy);
cudnnStatus_t cudnnGetAlgorithmSpaceSize(cudnnHandle_t handle, cudnnAlgorithmDescriptor_t algoDesc,
                                         size_t* algoSpaceSizeInBytes);
cudnnStatus_t cudnnSaveAlgorithm(cudnnHandle_t handle, cudnnAlgorithmDescriptor_t algoDesc,
                                 void* algoSpace, size_t algoSpaceSizeInBytes);
cudnnStatus_t cudnnRestoreAlgorithm(cudnnHandle_t handle, void* algoSpace,
                                    size_t algoSpaceSizeInBytes,
                                    cudnnAlgorithmDescriptor_t algoDesc);

// An RNN's settings. cudnnSetRNNDescriptor_v6 comes first, and resets the others.
cudnnStatus_t cudnnSetRNNDescriptor_v6(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                       int hiddenSize, int numLayers,
                                       cudnnDropoutDescriptor_t dropoutDesc,
                                       cudnnRNNInputMode_t inputMode,
                                       cudnnDirectionMode_t direction, cudnnRNNMode_t cellMode,
                                       cudnnRNNAlgo_t algo, cudnnDataType_t mathPrec);
cudnnStatus_t cudnnGetRNNDescriptor_v6(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                       int* hiddenSize, int* numLayers,
                                       cudnnDropoutDescriptor_t* dropoutDesc,
                                       cudnnRNNInputMode_t* inputMode,
                                       cudnnDirectionMode_t* direction, cudnnRNNMode_t* cellMode,
                                       cudnnRNNAlgo_t* algo, cudnnDataType_t* mathPrec);
cudnnStatus_t cudnnSetRNNMatrixMathType(cudnnRNNDescriptor_t rnnDesc, cudnnMathType_t mType);
cudnnStatus_t cudnnGetRNNMatrixMathType(cudnnRNNDescriptor_t rnnDesc, cudnnMathType_t* mType);
cudnnStatus_t cudnnSetRNNBiasMode(cudnnRNNDescriptor_t rnnDesc, cudnnRNNBiasMode_t biasMode);
cudnnStatus_t cudnnGetRNNBiasMode(cudnnRNNDescriptor_t rnnDesc, cudnnRNNBiasMode_t* biasMode);
cudnnStatus_t cudnnRNNSetClip(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                              cudnnRNNClipMode_t clipMode, cudnnNanPropagation_t clipNanOpt,
                              double lclip, double rclip);
cudnnStatus_t cudnnRNNGetClip(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                              cudnnRNNClipMode_t* clipMode, cudnnNanPropagation_t* clipNanOpt,
                              double* lclip, double* rclip);
cudnnStatus_t cudnnSetRNNProjectionLayers(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                          int recProjSize, int outProjSize);
cudnnStatus_t cudnnGetRNNProjectionLayers(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                          int* recProjSize, int* outProjSize);
cudnnStatus_t cudnnSetRNNPaddingMode(cudnnRNNDescriptor_t rnnDesc, unsigned paddingMode);
cudnnStatus_t cudnnGetRNNPaddingMode(cudnnRNNDescriptor_t rnnDesc, unsigned* paddingMode);
cudnnStatus_t cudnnSetRNNAlgorithmDescriptor(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                             cudnnAlgorithmDescriptor_t algoDesc);

// The first call that needs a persistent plan compiles it, as only then is the input's size known.
cudnnStatus_t cudnnCreatePersistentRNNPlan(cudnnRNNDescriptor_t rnnDesc, int minibatch,
                                           cudnnDataType_t dataType,
                                           cudnnPersistentRNNPlan_t* plan);
cudnnStatus_t cudnnSetPersistentRNNPlan(cudnnRNNDescriptor_t rnnDesc,
                                        cudnnPersistentRNNPlan_t plan);
cudnnStatus_t cudnnDestroyPersistentRNNPlan(cudnnPersistentRNNPlan_t plan);

// Sizes, and the places of the weights.
cudnnStatus_t cudnnGetRNNWorkspaceSize(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                       int seqLength, const cudnnTensorDescriptor_t* xDesc,
                                       size_t* sizeInBytes);
cudnnStatus_t cudnnGetRNNTrainingReserveSize(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                             int seqLength, const cudnnTensorDescriptor_t* xDesc,
                                             size_t* sizeInBytes);
cudnnStatus_t cudnnGetRNNParamsSize(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                    cudnnTensorDescriptor_t xDesc, size_t* sizeInBytes,
                                    cudnnDataType_t dataType);
cudnnStatus_t cudnnGetRNNLinLayerMatrixParams(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                              int pseudoLayer, cudnnTensorDescriptor_t xDesc,
                                              cudnnFilterDescriptor_t wDesc, const void* w,
                                              int linLayerID,
                                              cudnnFilterDescriptor_t linLayerMatDesc,
                                              void** linLayerMat);
cudnnStatus_t cudnnGetRNNLinLayerBiasParams(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                            int pseudoLayer, cudnnTensorDescriptor_t xDesc,
                                            cudnnFilterDescriptor_t wDesc, const void* w,
                                            int linLayerID,
                                            cudnnFilterDescriptor_t linLayerBiasDesc,
                                            void** linLayerBias);

// The passes, with a tensor descriptor for each time step.
cudnnStatus_t cudnnRNNForwardInference(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                       int seqLength, const cudnnTensorDescriptor_t* xDesc,
                                       const void* x, cudnnTensorDescriptor_t hxDesc,
                                       const void* hx, cudnnTensorDescriptor_t cxDesc,
                                       const void* cx, cudnnFilterDescriptor_t wDesc, const void* w,
                                       const cudnnTensorDescriptor_t* yDesc, void* y,
                                       cudnnTensorDescriptor_t hyDesc, void* hy,
                                       cudnnTensorDescriptor_t cyDesc, void* cy, void* workSpace,
                                       size_t workSpaceSizeInBytes);
cudnnStatus_t cudnnRNNForwardTraining(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnFilterDescriptor_t wDesc,
    const void* w, const cudnnTensorDescriptor_t* yDesc, void* y, cudnnTensorDescriptor_t hyDesc,
    void* hy, cudnnTensorDescriptor_t cyDesc, void* cy, void* workSpace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes);
cudnnStatus_t cudnnRNNBackwardData(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* yDesc, const void* y, const cudnnTensorDescriptor_t* dyDesc,
    const void* dy, cudnnTensorDescriptor_t dhyDesc, const void* dhy,
    cudnnTensorDescriptor_t dcyDesc, const void* dcy, cudnnFilterDescriptor_t wDesc, const void* w,
    cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx,
    const cudnnTensorDescriptor_t* dxDesc, void* dx, cudnnTensorDescriptor_t dhxDesc, void* dhx,
    cudnnTensorDescriptor_t dcxDesc, void* dcx, void* workSpace, size_t workSpaceSizeInBytes,
    void* reserveSpace, size_t reserveSpaceSizeInBytes);
cudnnStatus_t cudnnRNNBackwardWeights(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                      int seqLength, const cudnnTensorDescriptor_t* xDesc,
                                      const void* x, cudnnTensorDescriptor_t hxDesc, const void* hx,
                                      const cudnnTensorDescriptor_t* yDesc, const void* y,
                                      const void* workSpace, size_t workSpaceSizeInBytes,
                                      cudnnFilterDescriptor_t dwDesc, void* dw,
                                      const void* reserveSpace, size_t reserveSpaceSizeInBytes);

// The same with RNN data descriptors. The keys, queries and attention arguments are unused.
cudnnStatus_t cudnnRNNForwardInferenceEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, cudnnRNNDataDescriptor_t xDesc,
    const void* x, cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc,
    const void* cx, cudnnFilterDescriptor_t wDesc, const void* w, cudnnRNNDataDescriptor_t yDesc,
    void* y, cudnnTensorDescriptor_t hyDesc, void* hy, cudnnTensorDescriptor_t cyDesc, void* cy,
    cudnnRNNDataDescriptor_t kDesc, const void* keys, cudnnRNNDataDescriptor_t cDesc, void* cAttn,
    cudnnRNNDataDescriptor_t iDesc, void* iAttn, cudnnRNNDataDescriptor_t qDesc, void* queries,
    void* workSpace, size_t workSpaceSizeInBytes);
cudnnStatus_t cudnnRNNForwardTrainingEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, cudnnRNNDataDescriptor_t xDesc,
    const void* x, cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc,
    const void* cx, cudnnFilterDescriptor_t wDesc, const void* w, cudnnRNNDataDescriptor_t yDesc,
    void* y, cudnnTensorDescriptor_t hyDesc, void* hy, cudnnTensorDescriptor_t cyDesc, void* cy,
    cudnnRNNDataDescriptor_t kDesc, const void* keys, cudnnRNNDataDescriptor_t cDesc, void* cAttn,
    cudnnRNNDataDescriptor_t iDesc, void* iAttn, cudnnRNNDataDescriptor_t qDesc, void* queries,
    void* workSpace, size_t workSpaceSizeInBytes, void* reserveSpace,
    size_t reserveSpaceSizeInBytes);
cudnnStatus_t cudnnRNNBackwardDataEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, cudnnRNNDataDescriptor_t yDesc,
    const void* y, cudnnRNNDataDescriptor_t dyDesc, const void* dy, cudnnRNNDataDescriptor_t dcDesc,
    const void* dcAttn, cudnnTensorDescriptor_t dhyDesc, const void* dhy,
    cudnnTensorDescriptor_t dcyDesc, const void* dcy, cudnnFilterDescriptor_t wDesc, const void* w,
    cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx,
    cudnnRNNDataDescriptor_t dxDesc, void* dx, cudnnTensorDescriptor_t dhxDesc, void* dhx,
    cudnnTensorDescriptor_t dcxDesc, void* dcx, cudnnRNNDataDescriptor_t dkDesc, void* dkeys,
    void* workSpace, size_t workSpaceSizeInBytes, void* reserveSpace,
    size_t reserveSpaceSizeInBytes);
cudnnStatus_t cudnnRNNBackwardWeightsEx(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                        cudnnRNNDataDescriptor_t xDesc, const void* x,
                                        cudnnTensorDescriptor_t hxDesc, const void* hx,
                                        cudnnRNNDataDescriptor_t yDesc, const void* y,
                                        void* workSpace, size_t workSpaceSizeInBytes,
                                        cudnnFilterDescriptor_t dwDesc, void* dw,
                                        void* reserveSpace, size_t reserveSpaceSizeInBytes);

// A search has one candidate, the descriptor's own algorithm. It runs the pass once and times it.
cudnnStatus_t cudnnGetRNNForwardInferenceAlgorithmMaxCount(cudnnHandle_t handle,
                                                           cudnnRNNDescriptor_t rnnDesc,
                                                           int* count);
cudnnStatus_t cudnnGetRNNForwardTrainingAlgorithmMaxCount(cudnnHandle_t handle,
                                                          cudnnRNNDescriptor_t rnnDesc, int* count);
cudnnStatus_t cudnnGetRNNBackwardDataAlgorithmMaxCount(cudnnHandle_t handle,
                                                       cudnnRNNDescriptor_t rnnDesc, int* count);
cudnnStatus_t cudnnGetRNNBackwardWeightsAlgorithmMaxCount(cudnnHandle_t handle,
                                                          cudnnRNNDescriptor_t rnnDesc, int* count);
cudnnStatus_t cudnnFindRNNForwardInferenceAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnFilterDescriptor_t wDesc,
    const void* w, const cudnnTensorDescriptor_t* yDesc, void* y, cudnnTensorDescriptor_t hyDesc,
    void* hy, cudnnTensorDescriptor_t cyDesc, void* cy, float findIntensity, int requestedAlgoCount,
    int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults, void* workSpace,
    size_t workSpaceSizeInBytes);
cudnnStatus_t cudnnFindRNNForwardTrainingAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnFilterDescriptor_t wDesc,
    const void* w, const cudnnTensorDescriptor_t* yDesc, void* y, cudnnTensorDescriptor_t hyDesc,
    void* hy, cudnnTensorDescriptor_t cyDesc, void* cy, float findIntensity, int requestedAlgoCount,
    int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults, void* workSpace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes);
cudnnStatus_t cudnnFindRNNBackwardDataAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* yDesc, const void* y, const cudnnTensorDescriptor_t* dyDesc,
    const void* dy, cudnnTensorDescriptor_t dhyDesc, const void* dhy,
    cudnnTensorDescriptor_t dcyDesc, const void* dcy, cudnnFilterDescriptor_t wDesc, const void* w,
    cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx,
    const cudnnTensorDescriptor_t* dxDesc, void* dx, cudnnTensorDescriptor_t dhxDesc, void* dhx,
    cudnnTensorDescriptor_t dcxDesc, void* dcx, float findIntensity, int requestedAlgoCount,
    int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults, void* workSpace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes);
cudnnStatus_t cudnnFindRNNBackwardWeightsAlgorithmEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, const cudnnTensorDescriptor_t* yDesc, const void* y, float findIntensity,
    int requestedAlgoCount, int* returnedAlgoCount, cudnnAlgorithmPerformance_t* perfResults,
    const void* workSpace, size_t workSpaceSizeInBytes, cudnnFilterDescriptor_t dwDesc, void* dw,
    const void* reserveSpace, size_t reserveSpaceSizeInBytes);
// NOLINTEND(modernize-use-using,modernize-redundant-void-arg,readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif  // GPUWIRE_CUDNN_LEGACY_H_
