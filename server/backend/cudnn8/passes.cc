// The legacy passes of an RNN. Those with a tensor for each time step become the Ex ones.

#include "server/backend/cudnn8/network.h"

namespace gpuwire::cudnn8 {

namespace {

struct ForwardPass {
  cudnnStatus_t Run(cudnnForwardMode_t mode, void* reserve, size_t reserve_bytes) const {
    Sequences output;
    RETURN_IF_FAILED(output.ReadFrom(y_desc));
    Network network;
    RETURN_IF_FAILED(network.Open(handle, rnn, x_desc, {hx, {hy_desc, hy}}, {cx, {cy_desc, cy}}));
    size_t weight_bytes = 0;
    RETURN_IF_FAILED(WeightBytes(w_desc, weight_bytes));
    return NATIVE(cudnnRNNForward)(handle, network.rnn(), mode, nullptr, x_desc, x, y_desc, y,
                                   network.hidden(), hx.data, hy, network.cells(), cx.data, cy,
                                   weight_bytes, w, work_bytes, work, reserve_bytes, reserve);
  }

  cudnnStatus_t RunSteps(int steps, const cudnnTensorDescriptor_t* xs,
                         const cudnnTensorDescriptor_t* ys, cudnnForwardMode_t mode, void* reserve,
                         size_t reserve_bytes) {
    DataDescriptor input;
    DataDescriptor output;
    RETURN_IF_FAILED(Pack(steps, xs, input));
    RETURN_IF_FAILED(Pack(steps, ys, output));
    x_desc = input.get();
    y_desc = output.get();
    return Run(mode, reserve, reserve_bytes);
  }

  cudnnHandle_t handle;
  cudnnRNNDescriptor_t rnn;
  const void* x;
  State hx;
  State cx;
  cudnnFilterDescriptor_t w_desc;
  const void* w;
  void* y;
  cudnnTensorDescriptor_t hy_desc;
  void* hy;
  cudnnTensorDescriptor_t cy_desc;
  void* cy;
  void* work;
  size_t work_bytes;
  cudnnRNNDataDescriptor_t x_desc = nullptr;
  cudnnRNNDataDescriptor_t y_desc = nullptr;
};

}  // namespace

extern "C" cudnnStatus_t cudnnRNNForwardInference(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnFilterDescriptor_t wDesc,
    const void* w, const cudnnTensorDescriptor_t* yDesc, void* y, cudnnTensorDescriptor_t hyDesc,
    void* hy, cudnnTensorDescriptor_t cyDesc, void* cy, void* workSpace,
    size_t workSpaceSizeInBytes) {
  ForwardPass pass = {handle, rnnDesc, x,  {hxDesc, hx}, {cxDesc, cx},        wDesc, w, y, hyDesc,
                      hy,     cyDesc,  cy, workSpace,    workSpaceSizeInBytes};
  return pass.RunSteps(seqLength, xDesc, yDesc, CUDNN_FWD_MODE_INFERENCE, nullptr, 0);
}

extern "C" cudnnStatus_t cudnnRNNForwardTraining(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnFilterDescriptor_t wDesc,
    const void* w, const cudnnTensorDescriptor_t* yDesc, void* y, cudnnTensorDescriptor_t hyDesc,
    void* hy, cudnnTensorDescriptor_t cyDesc, void* cy, void* workSpace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  ForwardPass pass = {handle, rnnDesc, x,  {hxDesc, hx}, {cxDesc, cx},        wDesc, w, y, hyDesc,
                      hy,     cyDesc,  cy, workSpace,    workSpaceSizeInBytes};
  return pass.RunSteps(seqLength, xDesc, yDesc, CUDNN_FWD_MODE_TRAINING, reserveSpace,
                       reserveSpaceSizeInBytes);
}

extern "C" cudnnStatus_t cudnnRNNForwardInferenceEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, cudnnRNNDataDescriptor_t xDesc,
    const void* x, cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc,
    const void* cx, cudnnFilterDescriptor_t wDesc, const void* w, cudnnRNNDataDescriptor_t yDesc,
    void* y, cudnnTensorDescriptor_t hyDesc, void* hy, cudnnTensorDescriptor_t cyDesc, void* cy,
    cudnnRNNDataDescriptor_t /*kDesc*/, const void* /*keys*/, cudnnRNNDataDescriptor_t /*cDesc*/,
    void* /*cAttn*/, cudnnRNNDataDescriptor_t /*iDesc*/, void* /*iAttn*/,
    cudnnRNNDataDescriptor_t /*qDesc*/, void* /*queries*/, void* workSpace,
    size_t workSpaceSizeInBytes) {
  const ForwardPass pass = {
      handle, rnnDesc, x,  {hxDesc, hx}, {cxDesc, cx},         wDesc, w,    y, hyDesc,
      hy,     cyDesc,  cy, workSpace,    workSpaceSizeInBytes, xDesc, yDesc};
  return pass.Run(CUDNN_FWD_MODE_INFERENCE, nullptr, 0);
}

extern "C" cudnnStatus_t cudnnRNNForwardTrainingEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, cudnnRNNDataDescriptor_t xDesc,
    const void* x, cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc,
    const void* cx, cudnnFilterDescriptor_t wDesc, const void* w, cudnnRNNDataDescriptor_t yDesc,
    void* y, cudnnTensorDescriptor_t hyDesc, void* hy, cudnnTensorDescriptor_t cyDesc, void* cy,
    cudnnRNNDataDescriptor_t /*kDesc*/, const void* /*keys*/, cudnnRNNDataDescriptor_t /*cDesc*/,
    void* /*cAttn*/, cudnnRNNDataDescriptor_t /*iDesc*/, void* /*iAttn*/,
    cudnnRNNDataDescriptor_t /*qDesc*/, void* /*queries*/, void* workSpace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  const ForwardPass pass = {
      handle, rnnDesc, x,  {hxDesc, hx}, {cxDesc, cx},         wDesc, w,    y, hyDesc,
      hy,     cyDesc,  cy, workSpace,    workSpaceSizeInBytes, xDesc, yDesc};
  return pass.Run(CUDNN_FWD_MODE_TRAINING, reserveSpace, reserveSpaceSizeInBytes);
}

extern "C" cudnnStatus_t cudnnRNNBackwardDataEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, cudnnRNNDataDescriptor_t yDesc,
    const void* y, cudnnRNNDataDescriptor_t dyDesc, const void* dy,
    cudnnRNNDataDescriptor_t /*dcDesc*/, const void* /*dcAttn*/, cudnnTensorDescriptor_t dhyDesc,
    const void* dhy, cudnnTensorDescriptor_t dcyDesc, const void* dcy,
    cudnnFilterDescriptor_t wDesc, const void* w, cudnnTensorDescriptor_t hxDesc, const void* hx,
    cudnnTensorDescriptor_t cxDesc, const void* cx, cudnnRNNDataDescriptor_t dxDesc, void* dx,
    cudnnTensorDescriptor_t dhxDesc, void* dhx, cudnnTensorDescriptor_t dcxDesc, void* dcx,
    cudnnRNNDataDescriptor_t /*dkDesc*/, void* /*dkeys*/, void* workSpace,
    size_t workSpaceSizeInBytes, void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  Sequences output;
  Sequences gradient;
  RETURN_IF_FAILED(output.ReadFrom(yDesc));
  RETURN_IF_FAILED(gradient.ReadFrom(dyDesc));
  if (output != gradient) return Refuse("y and dy must have the same layout");
  Network network;
  RETURN_IF_FAILED(network.Open(handle, rnnDesc, dxDesc,
                                {{hxDesc, hx}, {dhyDesc, dhy}, {dhxDesc, dhx}},
                                {{cxDesc, cx}, {dcyDesc, dcy}, {dcxDesc, dcx}}));
  size_t weight_bytes = 0;
  RETURN_IF_FAILED(WeightBytes(wDesc, weight_bytes));
  return NATIVE(cudnnRNNBackwardData_v8)(handle, network.rnn(), nullptr, yDesc, y, dy, dxDesc, dx,
                                         network.hidden(), hx, dhy, dhx, network.cells(), cx, dcy,
                                         dcx, weight_bytes, w, workSpaceSizeInBytes, workSpace,
                                         reserveSpaceSizeInBytes, reserveSpace);
}

extern "C" cudnnStatus_t cudnnRNNBackwardData(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* yDesc, const void* y, const cudnnTensorDescriptor_t* dyDesc,
    const void* dy, cudnnTensorDescriptor_t dhyDesc, const void* dhy,
    cudnnTensorDescriptor_t dcyDesc, const void* dcy, cudnnFilterDescriptor_t wDesc, const void* w,
    cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnTensorDescriptor_t cxDesc, const void* cx,
    const cudnnTensorDescriptor_t* dxDesc, void* dx, cudnnTensorDescriptor_t dhxDesc, void* dhx,
    cudnnTensorDescriptor_t dcxDesc, void* dcx, void* workSpace, size_t workSpaceSizeInBytes,
    void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  DataDescriptor output;
  DataDescriptor gradient;
  DataDescriptor input;
  RETURN_IF_FAILED(Pack(seqLength, yDesc, output));
  RETURN_IF_FAILED(Pack(seqLength, dyDesc, gradient));
  RETURN_IF_FAILED(Pack(seqLength, dxDesc, input));
  return cudnnRNNBackwardDataEx(
      handle, rnnDesc, output.get(), y, gradient.get(), dy, nullptr, nullptr, dhyDesc, dhy, dcyDesc,
      dcy, wDesc, w, hxDesc, hx, cxDesc, cx, input.get(), dx, dhxDesc, dhx, dcxDesc, dcx, nullptr,
      nullptr, workSpace, workSpaceSizeInBytes, reserveSpace, reserveSpaceSizeInBytes);
}

extern "C" cudnnStatus_t cudnnRNNBackwardWeightsEx(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, cudnnRNNDataDescriptor_t xDesc,
    const void* x, cudnnTensorDescriptor_t hxDesc, const void* hx, cudnnRNNDataDescriptor_t yDesc,
    const void* y, void* workSpace, size_t workSpaceSizeInBytes, cudnnFilterDescriptor_t dwDesc,
    void* dw, void* reserveSpace, size_t reserveSpaceSizeInBytes) {
  Sequences output;
  RETURN_IF_FAILED(output.ReadFrom(yDesc));
  Network network;
  RETURN_IF_FAILED(network.Open(handle, rnnDesc, xDesc, {{hxDesc, hx}}));
  size_t weight_bytes = 0;
  RETURN_IF_FAILED(WeightBytes(dwDesc, weight_bytes));
  return NATIVE(cudnnRNNBackwardWeights_v8)(
      handle, network.rnn(), CUDNN_WGRAD_MODE_ADD, nullptr, xDesc, x, network.hidden(), hx, yDesc,
      y, weight_bytes, dw, workSpaceSizeInBytes, workSpace, reserveSpaceSizeInBytes, reserveSpace);
}

extern "C" cudnnStatus_t cudnnRNNBackwardWeights(
    cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc, int seqLength,
    const cudnnTensorDescriptor_t* xDesc, const void* x, cudnnTensorDescriptor_t hxDesc,
    const void* hx, const cudnnTensorDescriptor_t* yDesc, const void* y, const void* workSpace,
    size_t workSpaceSizeInBytes, cudnnFilterDescriptor_t dwDesc, void* dw, const void* reserveSpace,
    size_t reserveSpaceSizeInBytes) {
  DataDescriptor input;
  DataDescriptor output;
  RETURN_IF_FAILED(Pack(seqLength, xDesc, input));
  RETURN_IF_FAILED(Pack(seqLength, yDesc, output));
  return cudnnRNNBackwardWeightsEx(handle, rnnDesc, input.get(), x, hxDesc, hx, output.get(), y,
                                   const_cast<void*>(workSpace), workSpaceSizeInBytes, dwDesc, dw,
                                   const_cast<void*>(reserveSpace), reserveSpaceSizeInBytes);
}

}  // namespace gpuwire::cudnn8
