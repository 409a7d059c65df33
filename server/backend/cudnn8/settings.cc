#include "server/backend/cudnn8/settings.h"

struct cudnnPersistentRNNPlan {  // NOLINT(readability-identifier-naming): cuDNN's name.
  int hidden_size;
};

namespace gpuwire::cudnn8 {

namespace {

template <typename T>
cudnnStatus_t Get(cudnnRNNDescriptor_t rnn, T Settings::* member, T* value) {
  RETURN_IF_FAILED(Require(value));
  Settings settings;
  RETURN_IF_FAILED(settings.ReadFrom(rnn));
  *value = settings.*member;
  return kOk;
}

cudnnStatus_t ReadDynamic(cudnnRNNDescriptor_t rnn, Settings& settings) {
  RETURN_IF_FAILED(settings.ReadFrom(rnn));
  if (settings.algorithm == CUDNN_RNN_ALGO_PERSIST_DYNAMIC) return kOk;
  return Refuse("only CUDNN_RNN_ALGO_PERSIST_DYNAMIC has plans", CUDNN_STATUS_NOT_SUPPORTED);
}

}  // namespace

cudnnStatus_t Settings::ReadFrom(cudnnRNNDescriptor_t rnn) {
  RETURN_IF_FAILED(Require(rnn));
  const cudnnStatus_t status = NATIVE(cudnnGetRNNDescriptor_v8)(
      rnn, &algorithm, &cell, &bias, &direction, &input_mode, &type, &precision, &math, &input_size,
      &hidden_size, &projection_size, &layers, &dropout, &padding);
  if (status != kOk) return Refuse("the RNN descriptor has not been set", status);
  return NATIVE(cudnnRNNGetClip_v8)(rnn, &clip, &clip_nan, &clip_low, &clip_high);
}

cudnnStatus_t Settings::WriteTo(cudnnRNNDescriptor_t rnn) const {
  RETURN_IF_FAILED(NATIVE(cudnnSetRNNDescriptor_v8)(
      rnn, algorithm, cell, bias, direction, input_mode, type, precision, math, input_size,
      hidden_size, projection_size, layers, dropout, padding));
  return NATIVE(cudnnRNNSetClip_v8)(rnn, clip, clip_nan, clip_low, clip_high);
}

extern "C" cudnnStatus_t cudnnSetRNNDescriptor_v6(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int hiddenSize, int numLayers,
    cudnnDropoutDescriptor_t dropoutDesc, cudnnRNNInputMode_t inputMode,
    cudnnDirectionMode_t direction, cudnnRNNMode_t cellMode, cudnnRNNAlgo_t algo,
    cudnnDataType_t mathPrec) {
  RETURN_IF_FAILED(Require(handle));
  return Settings{.algorithm = algo,
                  .cell = cellMode,
                  .direction = direction,
                  .input_mode = inputMode,
                  .type = mathPrec,
                  .precision = mathPrec,
                  .input_size = hiddenSize,
                  .hidden_size = hiddenSize,
                  .projection_size = hiddenSize,
                  .layers = numLayers,
                  .dropout = dropoutDesc}
      .WriteTo(rnnDesc);
}

extern "C" cudnnStatus_t cudnnGetRNNDescriptor_v6(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int* hiddenSize, int* numLayers,
    cudnnDropoutDescriptor_t* dropoutDesc, cudnnRNNInputMode_t* inputMode,
    cudnnDirectionMode_t* direction, cudnnRNNMode_t* cellMode, cudnnRNNAlgo_t* algo,
    cudnnDataType_t* mathPrec) {
  RETURN_IF_FAILED(Require(handle));
  return NATIVE(cudnnGetRNNDescriptor_v8)(rnnDesc, algo, cellMode, nullptr, direction, inputMode,
                                          nullptr, mathPrec, nullptr, nullptr, hiddenSize, nullptr,
                                          numLayers, dropoutDesc, nullptr);
}

extern "C" cudnnStatus_t cudnnSetRNNMatrixMathType(cudnnRNNDescriptor_t rnnDesc,
                                                   cudnnMathType_t mType) {
  return Amend(rnnDesc, &Settings::math, mType);
}

extern "C" cudnnStatus_t cudnnGetRNNMatrixMathType(cudnnRNNDescriptor_t rnnDesc,
                                                   cudnnMathType_t* mType) {
  return Get(rnnDesc, &Settings::math, mType);
}

extern "C" cudnnStatus_t cudnnSetRNNBiasMode(cudnnRNNDescriptor_t rnnDesc,
                                             cudnnRNNBiasMode_t biasMode) {
  return Amend(rnnDesc, &Settings::bias, biasMode);
}

extern "C" cudnnStatus_t cudnnGetRNNBiasMode(cudnnRNNDescriptor_t rnnDesc,
                                             cudnnRNNBiasMode_t* biasMode) {
  return Get(rnnDesc, &Settings::bias, biasMode);
}

extern "C" cudnnStatus_t cudnnSetRNNPaddingMode(cudnnRNNDescriptor_t rnnDesc,
                                                unsigned paddingMode) {
  return Amend(rnnDesc, &Settings::padding, paddingMode);
}

extern "C" cudnnStatus_t cudnnGetRNNPaddingMode(cudnnRNNDescriptor_t rnnDesc,
                                                unsigned* paddingMode) {
  return Get(rnnDesc, &Settings::padding, paddingMode);
}

extern "C" cudnnStatus_t cudnnRNNSetClip(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                         cudnnRNNClipMode_t clipMode,
                                         cudnnNanPropagation_t clipNanOpt, double lclip,
                                         double rclip) {
  RETURN_IF_FAILED(Require(handle));
  return NATIVE(cudnnRNNSetClip_v8)(rnnDesc, clipMode, clipNanOpt, lclip, rclip);
}

extern "C" cudnnStatus_t cudnnRNNGetClip(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                         cudnnRNNClipMode_t* clipMode,
                                         cudnnNanPropagation_t* clipNanOpt, double* lclip,
                                         double* rclip) {
  RETURN_IF_FAILED(Require(handle));
  return NATIVE(cudnnRNNGetClip_v8)(rnnDesc, clipMode, clipNanOpt, lclip, rclip);
}

extern "C" cudnnStatus_t cudnnSetRNNProjectionLayers(cudnnHandle_t handle,
                                                     cudnnRNNDescriptor_t rnnDesc, int recProjSize,
                                                     int outProjSize) {
  RETURN_IF_FAILED(Require(handle));
  if (outProjSize != 0) return Refuse("cuDNN has no output projection", CUDNN_STATUS_NOT_SUPPORTED);
  int hidden_size = 0;
  RETURN_IF_FAILED(Get(rnnDesc, &Settings::hidden_size, &hidden_size));
  return Amend(rnnDesc, &Settings::projection_size, recProjSize == 0 ? hidden_size : recProjSize);
}

extern "C" cudnnStatus_t cudnnGetRNNProjectionLayers(cudnnHandle_t handle,
                                                     cudnnRNNDescriptor_t rnnDesc, int* recProjSize,
                                                     int* outProjSize) {
  RETURN_IF_FAILED(Require(handle));
  int size = 0;
  RETURN_IF_FAILED(Get(rnnDesc, &Settings::projection_size, &size));
  Store(recProjSize, size);
  Store(outProjSize, 0);
  return kOk;
}

// Network::Open compiles the kernels, since they depend on the input's size.
extern "C" cudnnStatus_t cudnnCreatePersistentRNNPlan(cudnnRNNDescriptor_t rnnDesc, int minibatch,
                                                      cudnnDataType_t dataType,
                                                      cudnnPersistentRNNPlan_t* plan) {
  RETURN_IF_FAILED(Require(plan));
  Settings settings;
  RETURN_IF_FAILED(ReadDynamic(rnnDesc, settings));
  if (minibatch <= 0) return Refuse("minibatch must be positive");
  if (dataType != settings.precision &&
      (dataType != CUDNN_DATA_HALF || settings.precision != CUDNN_DATA_FLOAT)) {
    return Refuse("dataType does not suit the RNN's mathPrec", CUDNN_STATUS_NOT_SUPPORTED);
  }
  *plan = new cudnnPersistentRNNPlan{settings.hidden_size};
  return kOk;
}

extern "C" cudnnStatus_t cudnnSetPersistentRNNPlan(cudnnRNNDescriptor_t rnnDesc,
                                                   cudnnPersistentRNNPlan_t plan) {
  RETURN_IF_FAILED(Require(plan));
  Settings settings;
  RETURN_IF_FAILED(ReadDynamic(rnnDesc, settings));
  return plan->hidden_size == settings.hidden_size ? kOk : Refuse("the plan is for another RNN");
}

extern "C" cudnnStatus_t cudnnDestroyPersistentRNNPlan(cudnnPersistentRNNPlan_t plan) {
  delete plan;
  return kOk;
}

}  // namespace gpuwire::cudnn8
