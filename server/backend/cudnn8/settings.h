// An RNN's settings. The legacy calls keep them in cuDNN 9's own descriptor, with stand-ins for the
// input's size and type, which only a call that has the input can tell.

#ifndef GPUWIRE_SERVER_BACKEND_CUDNN8_SETTINGS_H_
#define GPUWIRE_SERVER_BACKEND_CUDNN8_SETTINGS_H_

#include <cstdint>

#include "server/backend/cudnn8/native.h"

namespace gpuwire::cudnn8 {

struct Settings {
  cudnnStatus_t ReadFrom(cudnnRNNDescriptor_t rnn);
  // A failure leaves the descriptor as it was.
  cudnnStatus_t WriteTo(cudnnRNNDescriptor_t rnn) const;
  bool operator==(const Settings&) const = default;

  cudnnRNNAlgo_t algorithm = CUDNN_RNN_ALGO_STANDARD;
  cudnnRNNMode_t cell = CUDNN_RNN_RELU;
  cudnnRNNBiasMode_t bias = CUDNN_RNN_DOUBLE_BIAS;
  cudnnDirectionMode_t direction = CUDNN_UNIDIRECTIONAL;
  cudnnRNNInputMode_t input_mode = CUDNN_LINEAR_INPUT;
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnDataType_t precision = CUDNN_DATA_FLOAT;
  cudnnMathType_t math = CUDNN_DEFAULT_MATH;
  int input_size = 0;
  int hidden_size = 0;
  int projection_size = 0;
  int layers = 0;
  cudnnDropoutDescriptor_t dropout = nullptr;
  uint32_t padding = CUDNN_RNN_PADDED_IO_DISABLED;
  cudnnRNNClipMode_t clip = CUDNN_RNN_CLIP_NONE;
  cudnnNanPropagation_t clip_nan = CUDNN_NOT_PROPAGATE_NAN;
  double clip_low = 0;
  double clip_high = 0;
};

template <typename T>
cudnnStatus_t Amend(cudnnRNNDescriptor_t rnn, T Settings::* member, T value) {
  Settings settings;
  RETURN_IF_FAILED(settings.ReadFrom(rnn));
  settings.*member = value;
  return settings.WriteTo(rnn);
}

}  // namespace gpuwire::cudnn8

#endif  // GPUWIRE_SERVER_BACKEND_CUDNN8_SETTINGS_H_
