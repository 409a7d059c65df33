import static jcuda.jcudnn.cudnnConvolutionBwdDataAlgo.CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
import static jcuda.jcudnn.cudnnConvolutionBwdFilterAlgo.CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1;
import static jcuda.jcudnn.cudnnConvolutionFwdAlgo.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;

import java.util.Random;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;

/** Slides 3 by 3 filters over the images, which keep their size. */
final class ConvolutionLayer extends Layer {
  // These algorithms give the same result in every run.
  private static final int FORWARD = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
  private static final int BACKWARD_DATA = CUDNN_CONVOLUTION_BWD_DATA_ALGO_1;
  private static final int BACKWARD_FILTER = CUDNN_CONVOLUTION_BWD_FILTER_ALGO_1;

  private final cudnnFilterDescriptor filters = new cudnnFilterDescriptor();
  private final cudnnConvolutionDescriptor convolution = new cudnnConvolutionDescriptor();
  private final Parameters parameters;
  private final long workspaceBytes;
  private final Pointer workspace;

  ConvolutionLayer(Gpu gpu, Tensor x, int filterCount, Random random) {
    super(gpu, x, filterCount, x.side);
    parameters = new Parameters(gpu, filterCount, x.channels, 3, random);
    JCudnn.cudnnCreateFilterDescriptor(filters);
    gpu.onClose(() -> JCudnn.cudnnDestroyFilterDescriptor(filters));
    JCudnn.cudnnSetFilter4dDescriptor(
        filters, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, filterCount, x.channels, 3, 3);
    JCudnn.cudnnCreateConvolutionDescriptor(convolution);
    gpu.onClose(() -> JCudnn.cudnnDestroyConvolutionDescriptor(convolution));
    JCudnn.cudnnSetConvolution2dDescriptor(
        convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
    workspaceBytes = largestWorkspace();
    workspace = gpu.allocate(workspaceBytes);
  }

  private long largestWorkspace() {
    long[] forward = {0};
    long[] data = {0};
    long[] filter = {0};
    JCudnn.cudnnGetConvolutionForwardWorkspaceSize(
        gpu.dnn, x.descriptor, filters, convolution, y.descriptor, FORWARD, forward);
    JCudnn.cudnnGetConvolutionBackwardDataWorkspaceSize(
        gpu.dnn, filters, y.descriptor, convolution, x.descriptor, BACKWARD_DATA, data);
    JCudnn.cudnnGetConvolutionBackwardFilterWorkspaceSize(
        gpu.dnn, x.descriptor, y.descriptor, convolution, filters, BACKWARD_FILTER, filter);
    return Math.max(forward[0], Math.max(data[0], filter[0]));
  }

  @Override
  void forward() {
    JCudnn.cudnnConvolutionForward(
        gpu.dnn,
        Gpu.ONE,
        x.descriptor,
        x.values,
        filters,
        parameters.weights.values,
        convolution,
        FORWARD,
        workspace,
        workspaceBytes,
        Gpu.ZERO,
        y.descriptor,
        y.values);
    parameters.addBiases(y);
  }

  @Override
  void backward(float rate) {
    JCudnn.cudnnConvolutionBackwardData(
        gpu.dnn,
        Gpu.ONE,
        filters,
        parameters.weights.values,
        y.descriptor,
        y.gradient,
        convolution,
        BACKWARD_DATA,
        workspace,
        workspaceBytes,
        Gpu.ZERO,
        x.descriptor,
        x.gradient);
    JCudnn.cudnnConvolutionBackwardFilter(
        gpu.dnn,
        Gpu.ONE,
        x.descriptor,
        x.values,
        y.descriptor,
        y.gradient,
        convolution,
        BACKWARD_FILTER,
        workspace,
        workspaceBytes,
        Parameters.MOMENTUM,
        filters,
        parameters.weights.gradient);
    parameters.learn(y, rate);
  }
}
