// Makes the same random descriptor calls, good and bad, on the backend and on NVIDIA's cuDNN, which
// answers them without a GPU, and compares every status and result.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "common/cuda_api.h"

namespace gpuwire::cpu {
namespace {

// Calls a function of the trial's library, logs its status, and says whether it succeeded.
#define GPUWIRE_CALL(function, ...) \
  Succeeded(#function, Find<decltype(function)>(#function)(__VA_ARGS__))

using Ints = std::array<int, CUDNN_DIM_MAX + 1>;

// One library's answers to the calls that a seed stands for. Each descriptor is new and is read
// only if its setter succeeded: after a failure cuDNN leaves it half changed.
class Trial {
 public:
  Trial(void* library, unsigned seed) : library_(library), generator_(seed) {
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

  // A number from `low` to `high`, or now and then one of `odd`.
  int Draw(int low, int high, const std::vector<int>& odd = {}) {
    const int value = !odd.empty() && generator_() % 24 == 0
                          ? odd[generator_() % odd.size()]
                          : low + static_cast<int>(generator_() % (high - low + 1));
    log_ += std::to_string(value) + " ";
    return value;
  }

  Ints DrawAll(int low, int high, const std::vector<int>& odd) {
    Ints values{};
    for (int& value : values) value = Draw(low, high, odd);
    log_ += "; ";
    return values;
  }

  template <typename Enum>
  Enum DrawEnum(int last) {
    return static_cast<Enum>(Draw(0, last, {-1, last + 1}));
  }

  // With fewer than three dimensions, cuDNN leaves NHWC's strides uninitialised. One of its setters
  // takes the vectorised format for a scalar type, with too small a size; the backend does not.
  cudnnTensorFormat_t DrawFormat(cudnnDataType_t type, int rank) {
    const bool vector =
        type == CUDNN_DATA_INT8x4 || type == CUDNN_DATA_UINT8x4 || type == CUDNN_DATA_INT8x32;
    return static_cast<cudnnTensorFormat_t>(rank < 3 ? 0 : Draw(0, vector ? 2 : 1, {-1, 3}));
  }

  // A place for an int or an enum.
  struct Slot {
    template <typename T>
    operator T*() const {  // NOLINT(google-explicit-constructor)
      static_assert(sizeof(T) == sizeof(int));
      return reinterpret_cast<T*>(place);
    }
    int* place;
  };
  Slot Out(int index) { return {&scalars_[index]}; }

  // Logs the results of a getter that succeeded, and resets their places.
  void Show(bool succeeded) {
    for (Ints* values : {&scalars_, &a_, &b_, &c_}) {
      for (const int value : *values) log_ += succeeded ? std::to_string(value) + " " : "";
      values->fill(-7);
    }
    log_ += std::to_string(size_) + " " + std::to_string(real_) + "\n";
  }

  template <typename Function>
  Function* Find(const char* name) {
    return reinterpret_cast<Function*>(dlsym(library_, name));
  }

  bool Succeeded(const char* name, cudnnStatus_t status) {
    log_ += std::string(name) + " gave " + std::to_string(status) + "\n";
    return status == CUDNN_STATUS_SUCCESS;
  }

  void* library_;
  std::mt19937 generator_;
  std::string log_;
  cudnnTensorDescriptor_t tensor_ = nullptr;
  cudnnFilterDescriptor_t filter_ = nullptr;
  cudnnConvolutionDescriptor_t convolution_ = nullptr;
  cudnnPoolingDescriptor_t pooling_ = nullptr;
  cudnnActivationDescriptor_t activation_ = nullptr;
  Ints scalars_{}, a_{}, b_{}, c_{};
  size_t size_ = 0;
  double real_ = 0;
};

TEST(DnnDescriptors, AnswerAsNvidiasDo) {
  void* const ours = dlopen(GPUWIRE_CPU_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(ours, nullptr) << dlerror();
  void* const theirs = dlopen(GPUWIRE_CUDNN_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(theirs, nullptr) << dlerror();
  int differences = 0;
  int convolutions = 0;
  for (unsigned seed = 0; seed < 10000 && differences < 10; ++seed) {
    const std::string actual = Trial(ours, seed).Run();
    const std::string expected = Trial(theirs, seed).Run();
    EXPECT_EQ(actual, expected) << "seed " << seed;
    differences += actual != expected;
    convolutions += actual.find("cudnnGetConvolutionNdForwardOutputDim gave 0") != actual.npos;
  }
  EXPECT_GT(convolutions, 500) << "too few trials get as far as a convolution's output";
}

}  // namespace
}  // namespace gpuwire::cpu
