import static jcuda.jcudnn.cudnnConvolutionFwdAlgo.CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;
import static jcuda.jcudnn.cudnnConvolutionMode.CUDNN_CROSS_CORRELATION;
import static jcuda.jcudnn.cudnnDataType.CUDNN_DATA_FLOAT;
import static jcuda.jcudnn.cudnnTensorFormat.CUDNN_TENSOR_NCHW;

import java.util.Arrays;
import jcuda.Pointer;
import jcuda.jcudnn.JCudnn;
import jcuda.jcudnn.cudnnConvolutionDescriptor;
import jcuda.jcudnn.cudnnFilterDescriptor;
import jcuda.jcudnn.cudnnHandle;
import jcuda.jcudnn.cudnnTensorDescriptor;

/**
 * An inference request: an upload, a chain of convolutions, and a download of the last plane. The
 * filters move each channel down by one, so that plane must equal a known plane of the input.
 */
final class BenchRequest {
  private static final int LAYERS = 12;
  private static final int SIDE = 32;
  private static final int PLANE = SIDE * SIDE;
  private static final int VALUES = 1021; // Whole numbers below this are exact in TF32 too.
  private static final int ALGORITHM = CUDNN_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM;

  private final cudnnHandle dnn = new cudnnHandle();
  private final int images;
  private final int channels;
  private final float[] input;
  private final float[] plane = new float[PLANE];
  private final Pointer weights;
  private final Pointer[] layers;
  private final long[] workspaceBytes = {0};
  private final Pointer workspace;
  private int served;

  BenchRequest(int images, int channels) {
    this.images = images;
    this.channels = channels;
    JCudnn.cudnnCreate(dnn);
    input = new float[images * channels * PLANE];
    for (int i = 0; i < input.length; i++) {
      input[i] = (float) (i % VALUES);
    }
    float[] filters = new float[channels * channels * 9];
    for (int k = 0; k < channels; k++) {
      filters[(k * channels + (k + 1) % channels) * 9 + 4] = 1;
    }
    weights = SgemmBench.onDevice(filters);
    layers = new Pointer[] {SgemmBench.onDevice(input), SgemmBench.onDevice(input)};
    try (Descriptors d = new Descriptors()) {
      JCudnn.cudnnGetConvolutionForwardWorkspaceSize(
          dnn, d.x, d.filters, d.convolution, d.y, ALGORITHM, workspaceBytes);
    }
    workspace = SgemmBench.onDevice(workspaceBytes[0] + 1);
  }

  String time(double seconds) {
    serve();
    return SgemmBench.figure("request", 1e3 * SgemmBench.repeat(seconds, this::serve));
  }

  private void serve() {
    int expected = ((images - 1) * channels + (channels - 1 + LAYERS) % channels) * PLANE;
    served++;
    input[expected] = (float) (served % VALUES);
    SgemmBench.upload(input, layers[0]);
    for (int layer = 0; layer < LAYERS; layer++) {
      try (Descriptors d = new Descriptors()) {
        JCudnn.cudnnConvolutionForward(
            dnn,
            Gpu.ONE,
            d.x,
            layers[layer % 2],
            d.filters,
            weights,
            d.convolution,
            ALGORITHM,
            workspace,
            workspaceBytes[0],
            Gpu.ZERO,
            d.y,
            layers[(layer + 1) % 2]);
      }
    }
    SgemmBench.downloadLast(layers[LAYERS % 2], input.length, plane);
    SgemmBench.require(
        Arrays.equals(plane, 0, PLANE, input, expected, expected + PLANE),
        "the convolutions gave a wrong result");
  }

  private final class Descriptors implements AutoCloseable {
    final cudnnTensorDescriptor x = tensor();
    final cudnnTensorDescriptor y = tensor();
    final cudnnFilterDescriptor filters = new cudnnFilterDescriptor();
    final cudnnConvolutionDescriptor convolution = new cudnnConvolutionDescriptor();

    Descriptors() {
      JCudnn.cudnnCreateFilterDescriptor(filters);
      JCudnn.cudnnSetFilter4dDescriptor(
          filters, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, channels, channels, 3, 3);
      JCudnn.cudnnCreateConvolutionDescriptor(convolution);
      JCudnn.cudnnSetConvolution2dDescriptor(
          convolution, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
    }

    private cudnnTensorDescriptor tensor() {
      cudnnTensorDescriptor tensor = new cudnnTensorDescriptor();
      JCudnn.cudnnCreateTensorDescriptor(tensor);
      JCudnn.cudnnSetTensor4dDescriptor(
          tensor, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, images, channels, SIDE, SIDE);
      return tensor;
    }

    @Override
    public void close() {
      JCudnn.cudnnDestroyConvolutionDescriptor(convolution);
      JCudnn.cudnnDestroyFilterDescriptor(filters);
      JCudnn.cudnnDestroyTensorDescriptor(y);
      JCudnn.cudnnDestroyTensorDescriptor(x);
    }
  }
}
