#include <algorithm>
#include <utility>
#include <vector>

#include "tests/benchmarks/work.h"

namespace bench {
namespace {

constexpr int kLayers = 12;
constexpr int kSide = 32;
constexpr int kPlane = kSide * kSide;
constexpr int kValues = 1021;  // Whole numbers below this are exact in TF32 too.
constexpr auto kAlgorithm = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;

// An inference request: an upload, a chain of convolutions, and a download of the last plane. The
// filters move each channel down by one, so that plane must equal a known plane of the input.
class Network {
 public:
  Network(int images, int channels)
      : images_(images), channels_(channels), input_(images * channels * kPlane) {
    CHECK(cudnnCreate(&dnn_));
    for (size_t i = 0; i < input_.size(); ++i) input_[i] = i % kValues;
    std::vector<float> filters(channels * channels * 9);
    for (int k = 0; k < channels; ++k) filters[(k * channels + (k + 1) % channels) * 9 + 4] = 1;
    filters_ = OnDevice(filters.size() * sizeof(float), filters.data());
    x_ = OnDevice(input_.size() * sizeof(float));
    y_ = OnDevice(input_.size() * sizeof(float));
    WithDescriptors([&](auto x, auto filters, auto convolution, auto y) {
      CHECK(cudnnGetConvolutionForwardWorkspaceSize(dnn_, x, filters, convolution, y, kAlgorithm,
                                                    &workspace_bytes_));
    });
    workspace_ = OnDevice(workspace_bytes_ + 1);
  }

  void Serve() {
    float* const expected =
        &input_[((images_ - 1) * channels_ + (channels_ - 1 + kLayers) % channels_) * kPlane];
    *expected = ++served_ % kValues;
    CHECK(cudaMemcpy(x_, input_.data(), input_.size() * sizeof(float), cudaMemcpyHostToDevice));
    for (int layer = 0; layer < kLayers; ++layer) {
      WithDescriptors([&](auto x, auto filters, auto convolution, auto y) {
        const float one = 1;
        const float zero = 0;
        CHECK(cudnnConvolutionForward(dnn_, &one, x, x_, filters, filters_, convolution, kAlgorithm,
                                      workspace_, workspace_bytes_, &zero, y, y_));
      });
      std::swap(x_, y_);
    }
    float plane[kPlane];
    CHECK(cudaMemcpy(plane, x_ + input_.size() - kPlane, sizeof plane, cudaMemcpyDeviceToHost));
    Require(std::equal(plane, plane + kPlane, expected), "the convolutions gave a wrong result");
  }

 private:
  cudnnTensorDescriptor_t MakeTensor() const {
    cudnnTensorDescriptor_t tensor = nullptr;
    CHECK(cudnnCreateTensorDescriptor(&tensor));
    CHECK(cudnnSetTensor4dDescriptor(tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, images_,
                                     channels_, kSide, kSide));
    return tensor;
  }

  template <typename Use>
  void WithDescriptors(const Use& use) const {
    cudnnTensorDescriptor_t x = MakeTensor();
    cudnnTensorDescriptor_t y = MakeTensor();
    cudnnFilterDescriptor_t filters = nullptr;
    CHECK(cudnnCreateFilterDescriptor(&filters));
    CHECK(cudnnSetFilter4dDescriptor(filters, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, channels_,
                                     channels_, 3, 3));
    cudnnConvolutionDescriptor_t convolution = nullptr;
    CHECK(cudnnCreateConvolutionDescriptor(&convolution));
    CHECK(cudnnSetConvolution2dDescriptor(convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                          CUDNN_DATA_FLOAT));
    use(x, filters, convolution, y);
    CHECK(cudnnDestroyConvolutionDescriptor(convolution));
    CHECK(cudnnDestroyFilterDescriptor(filters));
    CHECK(cudnnDestroyTensorDescriptor(y));
    CHECK(cudnnDestroyTensorDescriptor(x));
  }

  const int images_;
  const int channels_;
  std::vector<float> input_;
  cudnnHandle_t dnn_ = nullptr;
  float* filters_ = nullptr;
  float* x_ = nullptr;
  float* y_ = nullptr;
  float* workspace_ = nullptr;
  size_t workspace_bytes_ = 0;
  int served_ = 0;
};

}  // namespace

void Request(const Turn& turn) {
  static Network network(turn.small ? 1 : 8, turn.small ? 5 : 64);
  network.Serve();
  Report("request", 1e3 * Repeat(turn, [] { network.Serve(); }));
}

}  // namespace bench
