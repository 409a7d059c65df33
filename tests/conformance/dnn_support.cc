#include "tests/conformance/dnn_support.h"

#include <cmath>
#include <numeric>
#include <utility>

namespace gpuwire::conformance {
namespace {

Dims Strides(Order order, const Dims& dims) {
  const int gap = order == Order::kWithGaps ? 1 : 0;
  Dims strides(dims.size(), 1);
  int stride = order == Order::kNhwc ? dims[1] : 1 + gap;
  for (size_t i = dims.size(); i-- > 0;) {
    if (i == 1 && order == Order::kNhwc) continue;
    strides[i] = stride;
    stride *= dims[i] + gap;
  }
  return strides;
}

// From the first element to the last, so that a wrong size rule shows.
size_t Span(const Dims& dims, const Dims& strides) {
  int span = 1;
  for (size_t i = 0; i < dims.size(); ++i) span += (dims[i] - 1) * strides[i];
  return span;
}

}  // namespace

int Count(const Dims& dims) {
  int count = 1;
  for (const int size : dims) count *= size;
  return count;
}

std::vector<Dims> Indices(const Dims& dims) {
  std::vector<Dims> indices(Count(dims), dims);
  for (int place = 0; Dims& index : indices) {
    int rest = place++;
    for (size_t i = dims.size(); i-- > 0; rest /= dims[i]) index[i] = rest % dims[i];
  }
  return indices;
}

int Flat(const Dims& index, const Dims& dims) {
  int place = 0;
  for (size_t i = 0; i < dims.size(); ++i) place = place * dims[i] + index[i];
  return place;
}

Values NumericGradient(const std::function<Values(const Values&)>& function, Values x,
                       const Values& dy) {
  constexpr double kStep = 1e-6;
  Values gradient(x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    const double centre = x[i];
    x[i] = centre + kStep;
    const Values above = function(x);
    x[i] = centre - kStep;
    const Values below = function(x);
    x[i] = centre;
    for (size_t j = 0; j < dy.size(); ++j) gradient[i] += dy[j] * (above[j] - below[j]);
    gradient[i] /= 2 * kStep;
  }
  return gradient;
}

void PrintTo(const Storage& storage, std::ostream* out) {
  *out << (storage.doubles ? "Double" : "Float");
  if (storage.order == Order::kNhwc) *out << "Nhwc";
  if (storage.order == Order::kWithGaps) *out << "WithGaps";
}

std::vector<Storage> AllStorages() {
  std::vector<Storage> storages;
  for (const Order order : {Order::kNchw, Order::kNhwc, Order::kWithGaps}) {
    for (const bool doubles : {false, true}) storages.push_back({doubles, order});
  }
  return storages;
}

Tensor::Tensor(Storage storage, Dims dims, Values values)
    : storage_(storage),
      dims_(std::move(dims)),
      strides_(Strides(storage.order, dims_)),
      values_(values.empty() ? Random(Count(dims_)) : std::move(values)),
      array_(storage.doubles, Place(values_, Random(Span(dims_, strides_)))) {
  EXPECT_OK(cudnnSetTensorNdDescriptor(desc_, storage.type(), static_cast<int>(dims_.size()),
                                       dims_.data(), strides_.data()));
}

testing::AssertionResult Tensor::Holds(const Values& result, double alpha, double beta,
                                       double float_tolerance) const {
  Values expected = result;
  for (size_t i = 0; i < expected.size(); ++i) {
    expected[i] = alpha * result[i] + (beta == 0 ? 0 : beta * values_[i]);
  }
  return Near(array_.Read(), Place(expected, array_.initial()),
              storage_.doubles ? 1e-8 : float_tolerance);
}

Values Tensor::Read() const {
  const Values memory = array_.Read();
  Values values;
  for (const Dims& index : Indices(dims_)) values.push_back(memory[Offset(index)]);
  return values;
}

int Tensor::Offset(const Dims& index) const {
  return std::inner_product(index.begin(), index.end(), strides_.begin(), 0);
}

Values Tensor::Place(const Values& values, Values memory) const {
  for (size_t place = 0; const Dims& index : Indices(dims_))
    memory[Offset(index)] = values[place++];
  return memory;
}

Factors::Factors(Storage storage, bool mixes)
    : storage_(storage),
      mixes_(mixes),
      alpha_(storage.doubles, {mixes ? -1.25 : 1}),
      beta_(storage.doubles, {mixes ? 0.5 : 0}) {}

Tensor Factors::Output(const Dims& dims) const {
  return {storage_, dims, mixes_ ? Values{} : Values(Count(dims), NAN)};
}

testing::AssertionResult Factors::Gave(const Tensor& output, const Values& result,
                                       double float_tolerance) const {
  return output.Holds(result, alpha_.Read()[0], beta_.Read()[0], float_tolerance);
}

}  // namespace gpuwire::conformance
