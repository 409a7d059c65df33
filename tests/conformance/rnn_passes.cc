#include "tests/conformance/rnn_support.h"

namespace gpuwire::conformance {

cudnnStatus_t RnnPasses::Forward(bool training) const {
  const auto old = [&](auto function, auto... rest) {
    return function(handle, rnn, steps, xs.data(), x, h_desc, hx, c_desc, cx, w_desc, w, ys.data(),
                    y, h_desc, hy, c_desc, cy, rest...);
  };
  const auto ex = [&](auto function, auto... rest) {
    return function(handle, rnn, x_desc, x, h_desc, hx, c_desc, cx, w_desc, w, y_desc, y, h_desc,
                    hy, c_desc, cy, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr,
                    nullptr, work, work_bytes, rest...);
  };
  switch (api) {
    case RnnApi::kLegacy:
      return training ? old(cudnnRNNForwardTraining, work, work_bytes, reserve, reserve_bytes)
                      : old(cudnnRNNForwardInference, work, work_bytes);
    case RnnApi::kLegacyEx:
      return training ? ex(cudnnRNNForwardTrainingEx, reserve, reserve_bytes)
                      : ex(cudnnRNNForwardInferenceEx);
    case RnnApi::kSearch:
      return training ? old(cudnnFindRNNForwardTrainingAlgorithmEx, 1.0F, requested, returned,
                            results, work, work_bytes, reserve, reserve_bytes)
                      : old(cudnnFindRNNForwardInferenceAlgorithmEx, 1.0F, requested, returned,
                            results, work, work_bytes);
    case RnnApi::kCurrent:
      break;
  }
  return cudnnRNNForward(handle, rnn, training ? CUDNN_FWD_MODE_TRAINING : CUDNN_FWD_MODE_INFERENCE,
                         lengths, x_desc, x, y_desc, y, h_desc, hx, hy, c_desc, cx, cy, w_bytes, w,
                         work_bytes, work, training ? reserve_bytes : 0,
                         training ? reserve : nullptr);
}

cudnnStatus_t RnnPasses::BackwardData() const {
  const auto old = [&](auto function, auto... search) {
    return function(handle, rnn, steps, ys.data(), y, ys.data(), dy, h_desc, dhy, c_desc, dcy,
                    w_desc, w, h_desc, hx, c_desc, cx, xs.data(), dx, h_desc, dhx, c_desc, dcx,
                    search..., work, work_bytes, reserve, reserve_bytes);
  };
  if (api == RnnApi::kLegacy) return old(cudnnRNNBackwardData);
  if (api == RnnApi::kSearch)
    return old(cudnnFindRNNBackwardDataAlgorithmEx, 1.0F, requested, returned, results);
  if (api == RnnApi::kLegacyEx) {
    return cudnnRNNBackwardDataEx(handle, rnn, y_desc, y, y_desc, dy, nullptr, nullptr, h_desc, dhy,
                                  c_desc, dcy, w_desc, w, h_desc, hx, c_desc, cx, x_desc, dx,
                                  h_desc, dhx, c_desc, dcx, nullptr, nullptr, work, work_bytes,
                                  reserve, reserve_bytes);
  }
  return cudnnRNNBackwardData_v8(handle, rnn, lengths, y_desc, y, dy, x_desc, dx, h_desc, hx, dhy,
                                 dhx, c_desc, cx, dcy, dcx, w_bytes, w, work_bytes, work,
                                 reserve_bytes, reserve);
}

cudnnStatus_t RnnPasses::BackwardWeights() const {
  const auto old = [&](auto function, auto... search) {
    return function(handle, rnn, steps, xs.data(), x, h_desc, hx, ys.data(), y, search..., work,
                    work_bytes, w_desc, dw, reserve, reserve_bytes);
  };
  if (api == RnnApi::kLegacy) return old(cudnnRNNBackwardWeights);
  if (api == RnnApi::kSearch)
    return old(cudnnFindRNNBackwardWeightsAlgorithmEx, 1.0F, requested, returned, results);
  if (api == RnnApi::kLegacyEx) {
    return cudnnRNNBackwardWeightsEx(handle, rnn, x_desc, x, h_desc, hx, y_desc, y, work,
                                     work_bytes, w_desc, dw, reserve, reserve_bytes);
  }
  return cudnnRNNBackwardWeights_v8(handle, rnn, CUDNN_WGRAD_MODE_ADD, lengths, x_desc, x, h_desc,
                                    hx, y_desc, y, w_bytes, dw, work_bytes, work, reserve_bytes,
                                    reserve);
}

}  // namespace gpuwire::conformance
