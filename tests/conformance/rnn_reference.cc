#include "tests/conformance/rnn_reference.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gpuwire::conformance {

namespace {

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

Values Slice(const Values& values, int index, int size) {
  const auto start = values.begin() + (ptrdiff_t{index} * size);
  return {start, start + size};
}

// One direction of one layer, for one sequence.
struct Cell {
  [[nodiscard]] double Product(int id, int row, const Values& vector) const {
    const auto matrix = w.begin() + model.places.at({layer, id}).matrix;
    return std::inner_product(vector.begin(), vector.end(), matrix + (row * std::ssize(vector)),
                              0.0);
  }

  [[nodiscard]] double Linear(int id, int row, const Values& vector) const {
    return Product(id, row, vector) + w[model.places.at({layer, id}).bias + row];
  }

  void Step(const Values& x) {
    Values next(model.hidden);
    for (int i = 0; i < model.hidden; ++i) {
      const auto gate = [&](int id) { return Linear(id, i, x) + Linear(id + model.gates(), i, h); };
      if (model.cell == CUDNN_LSTM) {
        c[i] = Sigmoid(gate(1)) * c[i] + Sigmoid(gate(0)) * std::tanh(gate(2));
        next[i] = Sigmoid(gate(3)) * std::tanh(c[i]);
      } else {
        const double fresh = std::tanh(Linear(2, i, x) + (Sigmoid(gate(0)) * Linear(5, i, h)));
        next[i] = std::lerp(fresh, h[i], Sigmoid(gate(1)));
      }
    }
    for (int i = 0; i < model.output; ++i)
      h[i] = model.output < model.hidden ? Product(8, i, next) : next[i];
  }

  const RnnModel& model;
  const Values& w;
  int layer;
  Values h;
  Values c;
};

}  // namespace

int RnnModel::BatchAt(int step) const {
  return static_cast<int>(
      std::ranges::count_if(lengths, [&](int length) { return length > step; }));
}

int RnnModel::Row(int step, int sequence) const {
  if (layout == CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED) return (sequence * steps()) + step;
  if (layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED) return (step * batch()) + sequence;
  for (int before = 0; before < step; ++before) sequence += BatchAt(before);
  return sequence;
}

int RnnModel::rows() const {
  return layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED ? Row(steps(), 0) : steps() * batch();
}

Values RnnModel::Run(const Values& x, const Values& hx, const Values& cx, const Values& w) const {
  Values y = x;
  Values states[2];
  for (int layer = 0; layer < layers; ++layer) {
    const Values below = std::exchange(y, Values(Count({rows(), directions, output})));
    for (const Dims& index : Indices({directions, batch()})) {
      const int backwards = index[0];
      const int sequence = index[1];
      const int pseudo = (layer * directions) + backwards;
      const int state = (pseudo * batch()) + sequence;
      Cell unit = {*this, w, pseudo, Slice(hx, state, output), Slice(cx, state, hidden)};
      for (int i = 0; i < lengths[sequence]; ++i) {
        const int row = Row(backwards != 0 ? lengths[sequence] - 1 - i : i, sequence);
        unit.Step(Slice(below, row, layer == 0 ? input : directions * output));
        std::ranges::copy(unit.h,
                          y.begin() + Flat({row, backwards, 0}, {rows(), directions, output}));
      }
      states[0].insert(states[0].end(), unit.h.begin(), unit.h.end());
      if (cell == CUDNN_LSTM) states[1].insert(states[1].end(), unit.c.begin(), unit.c.end());
    }
  }
  for (const Values& state : states) y.insert(y.end(), state.begin(), state.end());
  return y;
}

}  // namespace gpuwire::conformance
