// Makes the same random descriptor calls, good and bad, on the backend and on NVIDIA's cuDNN, which
// answers them without a GPU, and compares every status and result.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <string>

#include "server/backend/cpu/dnn_trial.h"

namespace gpuwire::cpu {
namespace {

// One library's answers to the calls that a seed stands for. Each descriptor is new and is read
// only if its setter succeeded: after a failure cuDNN leaves it half changed.
class Trial : TrialBase {
 public:
  Trial(void* library, unsigned seed) : TrialBase(library, seed) {
    GPUWIRE_CALL(cudnnCreateTensorDescriptor, &tensor_);
    GPUWIRE_CALL(cudnnCreateFilterDescriptor, &filter_);
    GPUWIRE_CALL(cudnnCreateConvolutionDescriptor, &convolution_);
    GPUWIRE_CALL(cudnnCreatePoolingDescriptor, &pooling_);
    GPUWIRE_CALL(cudnnCreateActivationDescriptor, &activation_);
    log_.clear();
  }

  ~Trial() {
    GPUWIRE_CALL(cudnnDestroyTensorDescriptor, tensor_);
    GPUWIRE_CALL(cudnnDestroyFilterDescriptor, filter_);
    GPUWIRE_CALL(cudnnDestroyConvolutionDescriptor, convolution_);
    GPUWIRE_CALL(cudnnDestroyPoolingDescriptor, pooling_);
    GPUWIRE_CALL(cudnnDestroyActivationDescriptor, activation_);
  }

  std::string Run() {
    const int rank = Draw(3, 5, {-1, 0, 1, 2, 6, 8, 9});
    Ints dims = DrawAll(1, 9, {0, -1, 32, 1 << 16});
    Ints window = DrawAll(1, 3, {0, -1, 12});
    const int groups = Draw(1, 2, {0, -1, 3});
    if (Draw(0, 3) != 0) dims[1] = window[1] * groups;
    const bool tensor = Tensor(rank, dims);
    const bool filter = Filter(Draw(rank, rank, {2, 4, 9}), window);
    const bool convolution = Convolution(Draw(rank - 2, rank - 2, {-1, 2, 7}), groups);
    const bool pooling = Pooling(Draw(rank - 2, rank - 2, {-1, 2, 7}), window);
    Activation();
    const int requested = Draw(rank, rank, {-1, 3, 4, 8});
    if (tensor && filter && convolution && requested >= 2) {
      Show(GPUWIRE_CALL(cudnnGetConvolutionNdForwardOutputDim, convolution_, tensor_, filter_,
                        requested, a_.data()));
      Show(GPUWIRE_CALL(cudnnGetConvolution2dForwardOutputDim, convolution_, tensor_, filter_,
                        a_.data(), &a_[1], &a_[2], &a_[3]));
    }
    if (tensor && pooling) {
      Show(
          GPUWIRE_CALL(cudnnGetPoolingNdForwardOutputDim, pooling_, tensor_, requested, a_.data()));
      Show(GPUWIRE_CALL(cudnnGetPooling2dForwardOutputDim, pooling_, tensor_, a_.data(), &a_[1],
                        &a_[2], &a_[3]));
    }
    return log_;
  }

 private:
  bool Tensor(int rank, const Ints& d) {
    const auto type = DrawEnum<cudnnDataType_t>(CUDNN_DATA_BFLOAT16);
    const auto format = DrawFormat(type, rank);
    const Ints s = DrawAll(1, 200, {0, -3, 1 << 30});
    const bool packed = Draw(0, 1) == 0;
    bool set = false;
    if (rank == 4 && Draw(0, 1) == 0) {
      set = packed ? GPUWIRE_CALL(cudnnSetTensor4dDescriptor, tensor_, format, type, d[0], d[1],
                                  d[2], d[3])
                   : GPUWIRE_CALL(cudnnSetTensor4dDescriptorEx, tensor_, type, d[0], d[1], d[2],
                                  d[3], s[0], s[1], s[2], s[3]);
    } else {
      set = packed
                ? GPUWIRE_CALL(cudnnSetTensorNdDescriptorEx, tensor_, format, type, rank, d.data())
                : GPUWIRE_CALL(cudnnSetTensorNdDescriptor, tensor_, type, rank, d.data(), s.data());
    }
    if (!set) return false;
    Show(GPUWIRE_CALL(cudnnGetTensorNdDescriptor, tensor_, Draw(-1, 9), Out(0), Out(1), a_.data(),
                      b_.data()));
    Show(GPUWIRE_CALL(cudnnGetTensor4dDescriptor, tensor_, Out(0), Out(1), Out(2), Out(3), Out(4),
                      Out(5), Out(6), Out(7), Out(8)));
    Show(GPUWIRE_CALL(cudnnGetTensorSizeInBytes, tensor_, &size_));
    return true;
  }

  bool Filter(int rank, const Ints& d) {
    const auto type = DrawEnum<cudnnDataType_t>(CUDNN_DATA_BFLOAT16);
    const auto format = DrawFormat(type, rank);
    if (rank == 4 && Draw(0, 1) == 0
            ? !GPUWIRE_CALL(cudnnSetFilter4dDescriptor, filter_, type, format, d[0], d[1], d[2],
                            d[3])
            : !GPUWIRE_CALL(cudnnSetFilterNdDescriptor, filter_, type, format, rank, d.data())) {
      return false;
    }
    // Asked for one dimension of a vectorised filter, cuDNN writes two.
    Show(GPUWIRE_CALL(cudnnGetFilterNdDescriptor, filter_, Draw(2, 9, {-1, 0}), Out(0), Out(1),
                      Out(2), a_.data()));
    Show(GPUWIRE_CALL(cudnnGetFilter4dDescriptor, filter_, Out(0), Out(1), Out(2), Out(3), Out(4),
                      Out(5)));
    Show(GPUWIRE_CALL(cudnnGetFilterSizeInBytes, filter_, &size_));
    return true;
  }

  bool Convolution(int rank, int groups) {
    const auto mode = DrawEnum<cudnnConvolutionMode_t>(CUDNN_CROSS_CORRELATION);
    const auto type = DrawEnum<cudnnDataType_t>(CUDNN_DATA_INT32);
    const Ints p = DrawAll(0, 3, {-1, 1000});
    const Ints s = DrawAll(1, 3, {0, -1, 1000});
    const Ints d = DrawAll(1, 2, {0, -1, 1000});
    if (GPUWIRE_CALL(cudnnSetConvolutionMathType, convolution_,
                     DrawEnum<cudnnMathType_t>(CUDNN_FMA_MATH))) {
      Show(GPUWIRE_CALL(cudnnGetConvolutionMathType, convolution_, Out(0)));
    }
    GPUWIRE_CALL(cudnnSetConvolutionReorderType, convolution_,
                 DrawEnum<cudnnReorderType_t>(CUDNN_NO_REORDER));
    Show(GPUWIRE_CALL(cudnnGetConvolutionReorderType, convolution_, Out(0)));
    if (!GPUWIRE_CALL(cudnnSetConvolutionGroupCount, convolution_, groups)) return false;
    if (rank == 2 && Draw(0, 1) == 0
            ? !GPUWIRE_CALL(cudnnSetConvolution2dDescriptor, convolution_, p[0], p[1], s[0], s[1],
                            d[0], d[1], mode, type)
            : !GPUWIRE_CALL(cudnnSetConvolutionNdDescriptor, convolution_, rank, p.data(), s.data(),
                            d.data(), mode, type)) {
      return false;
    }
    Show(GPUWIRE_CALL(cudnnGetConvolutionNdDescriptor, convolution_, Draw(-1, 8), Out(0), a_.data(),
                      b_.data(), c_.data(), Out(1), Out(2)));
    Show(GPUWIRE_CALL(cudnnGetConvolution2dDescriptor, convolution_, Out(0), Out(1), Out(2), Out(3),
                      Out(4), Out(5), Out(6), Out(7)));
    Show(GPUWIRE_CALL(cudnnGetConvolutionGroupCount, convolution_, Out(0)));
    return true;
  }

  bool Pooling(int rank, const Ints& w) {
    const auto mode = DrawEnum<cudnnPoolingMode_t>(CUDNN_POOLING_MAX_DETERMINISTIC);
    const auto nan = DrawEnum<cudnnNanPropagation_t>(CUDNN_PROPAGATE_NAN);
    const Ints p = DrawAll(0, 2, {-1, 1000});
    const Ints s = DrawAll(1, 3, {0, -1, 1000});
    if (rank == 2 && Draw(0, 1) == 0 ? !GPUWIRE_CALL(cudnnSetPooling2dDescriptor, pooling_, mode,
                                                     nan, w[0], w[1], p[0], p[1], s[0], s[1])
                                     : !GPUWIRE_CALL(cudnnSetPoolingNdDescriptor, pooling_, mode,
                                                     nan, rank, w.data(), p.data(), s.data())) {
      return false;
    }
    Show(GPUWIRE_CALL(cudnnGetPoolingNdDescriptor, pooling_, Draw(-1, 8), Out(0), Out(1), Out(2),
                      a_.data(), b_.data(), c_.data()));
    Show(GPUWIRE_CALL(cudnnGetPooling2dDescriptor, pooling_, Out(0), Out(1), Out(2), Out(3), Out(4),
                      Out(5), Out(6), Out(7)));
    return true;
  }

  void Activation() {
    const auto mode = DrawEnum<cudnnActivationMode_t>(CUDNN_ACTIVATION_SWISH);
    const auto nan = DrawEnum<cudnnNanPropagation_t>(CUDNN_PROPAGATE_NAN);
    if (Draw(0, 1) == 0)
      GPUWIRE_CALL(cudnnSetActivationDescriptorSwishBeta, activation_, Draw(-9, 9) / 4.0);
    if (!GPUWIRE_CALL(cudnnSetActivationDescriptor, activation_, mode, nan, Draw(-9, 9) / 4.0))
      return;
    Show(GPUWIRE_CALL(cudnnGetActivationDescriptor, activation_, Out(0), Out(1), &real_));
    Show(GPUWIRE_CALL(cudnnGetActivationDescriptorSwishBeta, activation_, &real_));
  }

  // With fewer than three dimensions, cuDNN leaves NHWC's strides uninitialised. One of its setters
  // takes the vectorised format for a scalar type, with too small a size; the backend does not.
  cudnnTensorFormat_t DrawFormat(cudnnDataType_t type, int rank) {
    const bool vector =
        type == CUDNN_DATA_INT8x4 || type == CUDNN_DATA_UINT8x4 || type == CUDNN_DATA_INT8x32;
    return static_cast<cudnnTensorFormat_t>(rank < 3 ? 0 : Draw(0, vector ? 2 : 1, {-1, 3}));
  }

  cudnnTensorDescriptor_t tensor_ = nullptr;
  cudnnFilterDescriptor_t filter_ = nullptr;
  cudnnConvolutionDescriptor_t convolution_ = nullptr;
  cudnnPoolingDescriptor_t pooling_ = nullptr;
  cudnnActivationDescriptor_t activation_ = nullptr;
};

// The same for the descriptors of operations, and those that cuDNN derives from a tensor's.
class OperationTrial : TrialBase {
 public:
  OperationTrial(void* library, unsigned seed) : TrialBase(library, seed) {}

  std::string Run() {
    Operation();
    Reduction();
    Lrn();
    for (auto* tensor : {&x_, &first_, &second_}) GPUWIRE_CALL(cudnnCreateTensorDescriptor, tensor);
    const int rank = Draw(3, 5, {2, 6});
    const auto type =
        static_cast<cudnnDataType_t>(Draw(0, CUDNN_DATA_INT32, {CUDNN_DATA_BFLOAT16}));
    const auto format = static_cast<cudnnTensorFormat_t>(rank < 3 ? 0 : Draw(0, 1));
    const Ints dims = DrawAll(1, 9, {24});
    GPUWIRE_CALL(cudnnSetTensorNdDescriptorEx, x_, format, type, rank, dims.data());
    Show(GPUWIRE_CALL(cudnnDropoutGetReserveSpaceSize, x_, &size_));
    Normalization();
    Transform(rank);
    for (auto* tensor : {x_, first_, second_}) GPUWIRE_CALL(cudnnDestroyTensorDescriptor, tensor);
    return log_;
  }

 private:
  void Operation() {
    cudnnOpTensorDescriptor_t desc = nullptr;
    GPUWIRE_CALL(cudnnCreateOpTensorDescriptor, &desc);
    if (GPUWIRE_CALL(cudnnSetOpTensorDescriptor, desc,
                     DrawEnum<cudnnOpTensorOp_t>(CUDNN_OP_TENSOR_NOT),
                     DrawEnum<cudnnDataType_t>(CUDNN_DATA_BFLOAT16),
                     DrawEnum<cudnnNanPropagation_t>(CUDNN_PROPAGATE_NAN))) {
      Show(GPUWIRE_CALL(cudnnGetOpTensorDescriptor, desc, Out(0), Out(1), Out(2)));
    }
    GPUWIRE_CALL(cudnnDestroyOpTensorDescriptor, desc);
  }

  void Reduction() {
    cudnnReduceTensorDescriptor_t desc = nullptr;
    GPUWIRE_CALL(cudnnCreateReduceTensorDescriptor, &desc);
    if (GPUWIRE_CALL(cudnnSetReduceTensorDescriptor, desc,
                     DrawEnum<cudnnReduceTensorOp_t>(CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS),
                     DrawEnum<cudnnDataType_t>(CUDNN_DATA_INT8),
                     DrawEnum<cudnnNanPropagation_t>(CUDNN_PROPAGATE_NAN),
                     DrawEnum<cudnnReduceTensorIndices_t>(CUDNN_REDUCE_TENSOR_FLATTENED_INDICES),
                     DrawEnum<cudnnIndicesType_t>(CUDNN_8BIT_INDICES))) {
      Show(GPUWIRE_CALL(cudnnGetReduceTensorDescriptor, desc, Out(0), Out(1), Out(2), Out(3),
                        Out(4)));
    }
    GPUWIRE_CALL(cudnnDestroyReduceTensorDescriptor, desc);
  }

  void Lrn() {
    cudnnLRNDescriptor_t desc = nullptr;
    GPUWIRE_CALL(cudnnCreateLRNDescriptor, &desc);
    if (Draw(0, 3) == 0 || GPUWIRE_CALL(cudnnSetLRNDescriptor, desc, Draw(0, 17, {-1}),
                                        Draw(-9, 9) / 4.0, Draw(0, 9) / 200.0, Draw(0, 9) / 2e5)) {
      Show(GPUWIRE_CALL(cudnnGetLRNDescriptor, desc, Out(0), &real_, nullptr, nullptr));
      Show(GPUWIRE_CALL(cudnnGetLRNDescriptor, desc, nullptr, nullptr, &real_, nullptr));
      Show(GPUWIRE_CALL(cudnnGetLRNDescriptor, desc, nullptr, nullptr, nullptr, &real_));
    }
    GPUWIRE_CALL(cudnnDestroyLRNDescriptor, desc);
  }

  void Normalization() {
    if (GPUWIRE_CALL(cudnnDeriveBNTensorDescriptor, first_, x_,
                     DrawEnum<cudnnBatchNormMode_t>(CUDNN_BATCHNORM_SPATIAL_PERSISTENT)))
      ShowTensor(first_);
    if (GPUWIRE_CALL(cudnnDeriveNormTensorDescriptor, first_, second_, x_,
                     DrawEnum<cudnnNormMode_t>(CUDNN_NORM_PER_CHANNEL), Draw(1, 1, {0, 2}))) {
      ShowTensor(first_);
      ShowTensor(second_);
    }
  }

  // Set twice, because a setter keeps what it is not given.
  void Transform(int rank) {
    cudnnTensorTransformDescriptor_t desc = nullptr;
    GPUWIRE_CALL(cudnnCreateTensorTransformDescriptor, &desc);
    for (int i = 0; i < 2; ++i) {
      const Ints before = DrawAll(0, 3, {-1});
      const Ints after = DrawAll(0, 3, {-1});
      const Ints folds = DrawAll(1, 3, {0});
      const auto maybe = [&](const Ints& values) {
        return Draw(0, 3) == 0 ? nullptr : values.data();
      };
      GPUWIRE_CALL(cudnnSetTensorTransformDescriptor, desc, Draw(rank, rank, {-1, 0, 1, 2, 8, 9}),
                   static_cast<cudnnTensorFormat_t>(rank < 3 ? 0 : Draw(0, 1, {2, 3})),
                   maybe(before), maybe(after), reinterpret_cast<const uint32_t*>(maybe(folds)),
                   DrawEnum<cudnnFoldingDirection_t>(CUDNN_TRANSFORM_UNFOLD));
    }
    Show(GPUWIRE_CALL(cudnnGetTensorTransformDescriptor, desc, Draw(-1, 9), Out(0), a_.data(),
                      b_.data(), reinterpret_cast<uint32_t*>(c_.data()), Out(1)));
    if (GPUWIRE_CALL(cudnnInitTransformDest, desc, x_, first_, &size_)) ShowTensor(first_);
    GPUWIRE_CALL(cudnnDestroyTensorTransformDescriptor, desc);
  }

  void ShowTensor(cudnnTensorDescriptor_t tensor) {
    Show(GPUWIRE_CALL(cudnnGetTensorNdDescriptor, tensor, CUDNN_DIM_MAX, Out(0), Out(1), a_.data(),
                      b_.data()));
  }

  cudnnTensorDescriptor_t x_ = nullptr, first_ = nullptr, second_ = nullptr;
};

// `milestone` is a line that shows that a trial has got far.
template <typename Kind>
void Compare(unsigned trials, const char* milestone) {
  void* const ours = dlopen(GPUWIRE_CPU_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(ours, nullptr) << dlerror();
  void* const theirs = dlopen(GPUWIRE_CUDNN_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(theirs, nullptr) << dlerror();
  int differences = 0;
  int reached = 0;
  for (unsigned seed = 0; seed < trials && differences < 10; ++seed) {
    const std::string actual = Kind(ours, seed).Run();
    const std::string expected = Kind(theirs, seed).Run();
    EXPECT_EQ(actual, expected) << "seed " << seed;
    differences += actual != expected;
    reached += actual.find(milestone) != actual.npos;
  }
  EXPECT_GT(reached, 500) << "too few trials say: " << milestone;
}

TEST(DnnDescriptors, AnswerAsNvidiasDo) {
  Compare<Trial>(10000, "cudnnGetConvolutionNdForwardOutputDim gave 0");
}

TEST(DnnDescriptors, OfOperationsAnswerAsNvidiasDo) {
  Compare<OperationTrial>(5000, "cudnnInitTransformDest gave 0");
}

}  // namespace
}  // namespace gpuwire::cpu
