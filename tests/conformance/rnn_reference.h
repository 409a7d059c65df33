// An LSTM and a GRU on the host.

#ifndef GPUWIRE_TESTS_CONFORMANCE_RNN_REFERENCE_H_
#define GPUWIRE_TESTS_CONFORMANCE_RNN_REFERENCE_H_

#include <map>
#include <utility>

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {

struct RnnModel {
  // Where a matrix and its bias start among the weights.
  struct Place {
    ptrdiff_t matrix = 0;
    ptrdiff_t bias = 0;
  };

  [[nodiscard]] int gates() const { return cell == CUDNN_LSTM ? 4 : 3; }
  [[nodiscard]] int steps() const { return lengths[0]; }
  [[nodiscard]] int batch() const { return static_cast<int>(lengths.size()); }
  // How many sequences reach a time step.
  [[nodiscard]] int BatchAt(int step) const;
  // The place of a vector in the input and the output, and how many there are.
  [[nodiscard]] int Row(int step, int sequence) const;
  [[nodiscard]] int rows() const;

  // Gives y, hy and for an LSTM cy, one after the other. Padding is zero.
  [[nodiscard]] Values Run(const Values& x, const Values& hx, const Values& cx,
                           const Values& w) const;

  cudnnRNNMode_t cell = CUDNN_LSTM;
  int directions = 1;
  int layers = 2;
  int input = 3;
  int hidden = 5;
  int output = 5;  // Less than `hidden` with a projection.
  cudnnRNNDataLayout_t layout = CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED;
  Dims lengths = {4, 3, 1};
  std::map<std::pair<int, int>, Place> places = {};  // By pseudo-layer and linLayerID.
};

}  // namespace gpuwire::conformance

#endif  // GPUWIRE_TESTS_CONFORMANCE_RNN_REFERENCE_H_
