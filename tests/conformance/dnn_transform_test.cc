// Copies between layouts and types, with padding and folding.

#include <cstdint>

#include "tests/conformance/dnn_support.h"

namespace gpuwire::conformance {
namespace {

using DnnTransforms = StorageTest;
using DnnTransformArguments = DnnTest;

struct Folding {
  Dims source, before, after;
  std::vector<uint32_t> folds;
  Dims result;

  // Puts each element of the source in its place.
  [[nodiscard]] Values Apply(const Values& values) const {
    Values folded(Count(result));
    for (size_t place = 0; Dims index : Indices(source)) {
      for (size_t i = 0; i < index.size(); ++i) index[i] += before[i];
      int in_block = 0;
      for (size_t i = 0; i < folds.size(); ++i) {
        const auto fold = static_cast<int>(folds[i]);
        in_block = in_block * fold + index[i + 2] % fold;
        index[i + 2] /= fold;
      }
      index[1] += in_block * source[1];
      folded[Flat(index, result)] = values[place++];
    }
    return folded;
  }

  // Unfolding crops what folding has padded.
  [[nodiscard]] cudnnStatus_t Set(cudnnTensorTransformDescriptor_t desc,
                                  cudnnFoldingDirection_t direction,
                                  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW) const {
    Dims pads[] = {before, after};
    for (Dims& side : pads) {
      for (int& pad : side) pad = direction == CUDNN_TRANSFORM_UNFOLD ? -pad : pad;
    }
    return cudnnSetTensorTransformDescriptor(desc, source.size(), format, pads[0].data(),
                                             pads[1].data(), folds.data(), direction);
  }
};

Folding Padded() { return {{2, 3, 4, 5}, {1, 2, 1, 2}, {0, 1, 0, 3}, {1, 1}, {3, 6, 5, 10}}; }
Folding Unpadded() { return {{2, 3, 4, 6}, {0, 0, 0, 0}, {0, 0, 0, 0}, {2, 3}, {2, 18, 2, 2}}; }
Folding Folded() { return {{2, 3, 5, 4}, {0, 0, 1, 0}, {0, 1, 0, 2}, {2, 3}, {2, 24, 3, 2}}; }

TEST_P(DnnTransforms, ChangeLayoutAndType) {
  for (const Storage target : AllStorages()) {
    for (const Dims& dims : {Dims{2, 3, 4, 5}, Dims{2, 3, 2, 1, 4}}) {
      // To double, cuDNN reads floats only if it keeps a packed layout. From double to float, some
      // of its kernels ignore beta.
      const bool same_layout = GetParam().order == target.order && target.order != Order::kWithGaps;
      const bool wide = GetParam().doubles || (target.doubles && !same_layout);
      const double mix = GetParam().doubles && !target.doubles ? 0 : 0.5;
      HostArray alpha(wide, {-1.25, 0});
      HostArray beta(wide, {mix, 0});
      const Tensor x(GetParam(), dims);
      const Tensor y(target, dims);
      EXPECT_OK(cudnnTransformTensor(handle(), alpha.data(), x.desc(), x.data(), beta.data(),
                                     y.desc(), y.data()));
      Values expected = x.values();
      for (size_t i = 0; i < expected.size(); ++i)
        expected[i] = -1.25 * expected[i] + mix * y.values()[i];
      EXPECT_TRUE(Near(y.Read(), expected, GetParam().doubles && target.doubles ? 1e-8 : 1e-5));
    }
  }
}

TEST_P(DnnTransforms, PadFoldAndUnfold) {
  const TransformDescriptor desc;
  for (const Folding& folding : {Padded(), Folded(), Unpadded()}) {
    SCOPED_TRACE(testing::PrintToString(folding.result));
    const auto transform = [&](cudnnFoldingDirection_t direction, const Tensor& from,
                               const Tensor& expected) {
      // To pad, cuDNN clears all that the result spans, so it takes no beta and no gaps there.
      const bool pads = Count(expected.dims()) > Count(from.dims());
      const bool packs = pads && GetParam().order == Order::kWithGaps;
      Factors factors({GetParam().doubles, packs ? Order::kNchw : GetParam().order}, !pads);
      const Tensor to = factors.Output(expected.dims());
      EXPECT_OK(folding.Set(desc, direction));
      EXPECT_OK(cudnnTransformTensorEx(handle(), desc, factors.alpha(), from.desc(), from.data(),
                                       factors.beta(), to.desc(), to.data()));
      return factors.Gave(to, expected.values());
    };
    const Tensor x(GetParam(), folding.source);
    const Tensor y(GetParam(), folding.result, folding.Apply(x.values()));
    EXPECT_TRUE(transform(CUDNN_TRANSFORM_FOLD, x, y));
    EXPECT_TRUE(transform(CUDNN_TRANSFORM_UNFOLD, y, x));
  }
}

INSTANTIATE_TEST_SUITE_P(Storages, DnnTransforms, testing::ValuesIn(AllStorages()),
                         testing::PrintToStringParamName());

TEST_F(DnnTransformArguments, DescribeTheResultOfTensorsAndFilters) {
  const Folding folding = Unpadded();
  const TransformDescriptor desc;
  const TensorDescriptor derived;
  const FilterDescriptor from;
  const FilterDescriptor to;
  const FilterDescriptor unset;
  EXPECT_OK(folding.Set(desc, CUDNN_TRANSFORM_FOLD, CUDNN_TENSOR_NHWC));
  for (const bool doubles : {true, false, true}) {
    const Storage storage{doubles, Order::kNchw};
    Factors factors({doubles, Order::kNhwc}, true);
    const Tensor x(storage, folding.source);
    const Tensor y = factors.Output(folding.result);
    const Tensor w = factors.Output(folding.result);
    const Values expected = folding.Apply(x.values());
    size_t size = 0;
    EXPECT_OK(cudnnInitTransformDest(desc, x.desc(), derived, &size));
    EXPECT_EQ(size, expected.size() * (doubles ? sizeof(double) : sizeof(float)));
    EXPECT_OK(cudnnTransformTensorEx(handle(), desc, factors.alpha(), x.desc(), x.data(),
                                     factors.beta(), derived, y.data()));
    EXPECT_TRUE(factors.Gave(y, expected));
    // The derived descriptor decides how wide this scalar is.
    EXPECT_OK(cudnnSetTensor(handle(), derived, y.data(), factors.alpha()));
    EXPECT_TRUE(y.Holds(Values(expected.size(), -1.25), 1, 0));

    EXPECT_OK(cudnnSetFilterNdDescriptor(from, storage.type(), CUDNN_TENSOR_NCHW, 4,
                                         folding.source.data()));
    EXPECT_OK(cudnnSetFilterNdDescriptor(to, storage.type(), CUDNN_TENSOR_NHWC, 4,
                                         folding.result.data()));
    const auto transform = [&](cudnnFilterDescriptor_t w_desc) {
      return cudnnTransformFilter(handle(), desc, factors.alpha(), from, x.data(), factors.beta(),
                                  w_desc, w.data());
    };
    EXPECT_OK(transform(to));
    EXPECT_STATUS(transform(unset), kBadParam);
    EXPECT_TRUE(factors.Gave(w, expected));
  }
}

TEST_F(DnnTransformArguments, ThatAreLeftOutKeepTheirValues) {
  const Tensor x(kPlainFloats, Folded().source);
  const TensorDescriptor derived;
  for (const bool was_set : {false, true, false, true}) {
    const TransformDescriptor desc;
    if (was_set) EXPECT_OK(Folded().Set(desc, CUDNN_TRANSFORM_FOLD));
    EXPECT_OK(cudnnSetTensorTransformDescriptor(desc, 4, CUDNN_TENSOR_NHWC, nullptr, nullptr,
                                                nullptr, CUDNN_TRANSFORM_FOLD));
    Dims before(4, -1);
    Dims after(4, -1);
    std::vector<uint32_t> folds(3, 9);
    auto format = CUDNN_TENSOR_NCHW;
    auto direction = CUDNN_TRANSFORM_UNFOLD;
    const auto get = [&](int rank) {
      return cudnnGetTensorTransformDescriptor(desc, rank, &format, before.data(), after.data(),
                                               folds.data(), &direction);
    };
    EXPECT_AFTER_GOOD(get(4), get(2), kBadParam);
    EXPECT_EQ((Dims{format, direction}), (Dims{CUDNN_TENSOR_NHWC, CUDNN_TRANSFORM_FOLD}));
    EXPECT_EQ(before, was_set ? Folded().before : Dims(4));
    EXPECT_EQ(after, was_set ? Folded().after : Dims(4));
    EXPECT_EQ(Dims(folds.begin(), folds.end()), (was_set ? Dims{2, 3, 9} : Dims{0, 0, 9}));
    size_t size = 0;
    EXPECT_OK(cudnnInitTransformDest(desc, x.desc(), derived, nullptr));
    EXPECT_OK(cudnnInitTransformDest(desc, x.desc(), derived, &size));
    EXPECT_EQ(size, sizeof(float) * Count(was_set ? Folded().result : x.dims()));
  }
}

TEST_F(DnnTransformArguments, AreRefusedWhenMissingOrMismatched) {
  const Tensor x(kPlainFloats, Folded().source);
  const Tensor y(kPlainFloats, Folded().result);
  const Tensor copy(kPlainFloats, x.dims());
  const TensorDescriptor derived;
  const TensorDescriptor unset;
  const TransformDescriptor desc;
  Factors factors(kPlainFloats, false);
  const auto plain = [&](cudnnTensorDescriptor_t to_desc, void* to) {
    return cudnnTransformTensor(handle(), factors.alpha(), x.desc(), x.data(), factors.beta(),
                                to_desc, to);
  };
  EXPECT_AFTER_GOOD(plain(copy.desc(), copy.data()), plain(y.desc(), y.data()), kBadParam);
  EXPECT_AFTER_GOOD(plain(copy.desc(), copy.data()), plain(copy.desc(), nullptr), kBadParam);

  const auto set = [&](int rank) {
    return cudnnSetTensorTransformDescriptor(desc, rank, CUDNN_TENSOR_NCHW, nullptr, nullptr,
                                             nullptr, CUDNN_TRANSFORM_FOLD);
  };
  EXPECT_AFTER_GOOD(set(4), set(1), kBadParam);
  EXPECT_AFTER_GOOD(set(8), set(9), kNotSupported);
  const auto fold = [&](const Folding& folding, const Tensor& to) {
    EXPECT_OK(folding.Set(desc, CUDNN_TRANSFORM_FOLD));
    return cudnnTransformTensorEx(handle(), desc, factors.alpha(), x.desc(), x.data(),
                                  factors.beta(), to.desc(), to.data());
  };
  EXPECT_AFTER_GOOD(fold(Folded(), y), fold(Folded(), Tensor(kPlainFloats, {2, 24, 4, 2})),
                    kBadParam);
  EXPECT_OK(fold(Folded(), y));
  factors = Factors(kPlainFloats, true);  // Padding takes no beta.
  EXPECT_STATUS(fold(Folded(), y), kNotSupported);
  EXPECT_AFTER_GOOD(cudnnInitTransformDest(desc, x.desc(), derived, nullptr),
                    cudnnInitTransformDest(desc, unset, derived, nullptr), kNotSupported);
}

}  // namespace
}  // namespace gpuwire::conformance
